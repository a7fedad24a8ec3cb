import { createRedactor } from '../../src/detectors/secrets/redactor.js';
import { scanSecrets } from '../../src/detectors/secrets/scan.js';
import { linesOf } from '../../src/domain/change.js';
import { MASK } from '../../src/domain/defect-code.js';
import { maskFiles, maskProse } from '../../src/review/mask.js';
import { added, changed, noise, TOKENS } from './secrets-samples.js';

const RANDOM = ['k8Zq3vLm', '92XwTr7p'].join('');
const redact = (text, path) => createRedactor([]).text(text, path);
const textsOf = (file) => linesOf(file).map(({ text }) => text);

/** `§` stands for the value. Here even a plain word is masked. */
const FIRM = [
  ['a.ipynb', String.raw`    "db_password = \"§\"\n",`],
  ['pod.yaml', '- name: DB_PASSWORD\n  value: §'],
  ['pod.yaml', '- name: "DB_PASSWORD"\n  value: "§"\n- name: HOST\n  value: db'],
  ['pod.yaml', '- { name: DB_PASSWORD, value: § }'],
  ['pod.yaml', 'password: |\n  §\nhost: db'],
  ['task.json', '{ "name": "DB_PASSWORD", "value": "§" }'],
  ['task.json', '{\n  "value": "§",\n  "name": "DB_PASSWORD"\n}'],
  ['stack.json', '{ "ParameterKey": "DbPassword", "ParameterValue": "§" }'],
  ['main.tf', 'variable "db_password" {\n  type    = string\n  default = "§"\n}'],
  ['pom.xml', '<password>§</password>'],
  ['a.xml', '<ns:Password type="text"><![CDATA[§]]></ns:Password>'],
  ['web.config', '<add key="ApiSecret" value="§"/>'],
  ['web.config', '<add value="§" key="ApiSecret"/>'],
  ['web.config', '<add connectionString="Server=db;User Id=sa;Password=§;"/>'],
  ['strings.xml', '<string name="api_key">§</string>'],
  ['site.xml', '<name>db.password</name>\n<value>§</value>'],
  ['Info.plist', '<key>ApiKey</key>\n<string>§</string>'],
  ['Dockerfile', 'ENV DB_PASSWORD §'],
  ['Dockerfile', 'ARG DB_PASSWORD=§'],
  ['a.php', "define('DB_PASSWORD', '§');"],
  ['a.php', "new mysqli('db', 'app', '§', 'shop');"],
  ['a.h', '#define WIFI_PASSWORD "§"'],
  ['a.h', '#define WIFI_PSK L"§"'],
  ['A.java', 'source.setPassword("§");'],
  ['A.java', 'props.put("db.password", "§");'],
  ['A.java', 'DriverManager.getConnection(url, "app", "§");'],
  ['A.cs', 'public string Password { get; set; } = "§";'],
  ['build.gradle', "  storePassword '§'"],
  ['a.py', 'requests.get(url, auth=("admin", "§"))'],
  ['a.py', 'run(["tool", "--password", "§"])'],
  ['a.R', 'password <- "§"'],
  ['a.sql', "CREATE USER app WITH PASSWORD '§';"],
  ['a.sql', "create user app identified by '§';"],
  ['a.sh', 'curl -u admin:§ https://host/'],
  ['a.sh', 'mysql --password § shop'],
  ['a.sh', 'mysql -u root -p§ shop'],
  ['.pgpass', '# staging\ndb.acme.io:5432:shop:app:§\n'],
  ['a.sh', 'echo "*:*:*:app:§" > ~/.pgpass'],
  ['a.ino', 'WiFi.begin("Home network", "§");'],
  ['a.py', 'wlan.connect(ssid, "§")'],
  ['a.sh', "sshpass -p '§' ssh host"],
  ['a.ps1', '$p = ConvertTo-SecureString "§" -AsPlainText'],
  ['a.bat', 'set DB_PASSWORD=§'],
  ['redis.conf', 'requirepass §'],
  ['.env', 'DB_PASSWORD_PROD=§'],
  ['a.go', 'open("app:§@tcp(db:3306)/shop")'],
  ['a.yml', 'url: postgres://app:§@localhost/app'],
  ['a.c', 'char wifi_password[MAX_LEN] = "§";'],
  ['a.rs', 'let password = r#"§"#;'],
  ['a.py', 'password = (\n    "§"\n)'],
  ['A.java', '@Value("${db.password:§}")'],
  ['AndroidManifest.xml', '<meta-data android:name="com.acme.API_KEY" android:value="§"/>'],
  ['deploy.json', '"adminPassword": {\n  "type": "securestring",\n  "defaultValue": "§"\n}'],
  ['stack.yaml', 'DBPassword:\n  Type: String\n  NoEcho: true\n  Default: §'],
  ['Makefile', 'DB_PASSWORD ?= §'],
  [undefined, 'Run it with DB_PASSWORD=§ set'],
];

/** Here only a value that reads as a secret is. */
const LOOSE = [
  ['.env', 'STRIPE_KEY=§'],
  ['a.js', 'const stripeKey = "§";'],
  ['a.js', '// password: §'],
  ['a.js', 'if (password === "§") open();'],
  ['a.py', 'password = SecretStr("§")'],
  ['.netrc', 'machine host login app password §'],
  ['a.sh', 'curl -H "X-Api-Key: §" host'],
  ['de.json', '"api_key": "§"'],
  [undefined, 'The password is § for now'],
  ['.env', 'TOKEN_TELEGRAM=§'],
  ['a.lua', 'local password = [[§]]'],
  ['a.js', 'jwt.sign(payload, "§")'],
  ['a.py', 'API_KEYS = [\n    "§",\n]'],
  ['a.tf', 'password = <<EOT\n§\nEOT'],
  ['secret.yaml', 'kind: Secret\ndata:\n  db: §'],
  ['a.sql', "INSERT INTO users (name, password) VALUES ('a', '§');"],
  ['a.sh', 'echo "§" | docker login --password-stdin'],
  ['.env', 'HOOK=https://chat.acme.io/api/webhooks/123456789012345678/§'],
  ['a.sh', 'git clone https://§@host/a.git'],
];

test.each([
  ...FIRM.flatMap((row) => [RANDOM, 'sunshine'].map((value) => [...row, value])),
  ...LOOSE.map((row) => [...row, RANDOM]),
  ['a.py', 'passphrase = "§"', 'correct horse battery staple'],
  ['a.py', 'password = "§"', 'k8(Zq)$v!é'],
  ['.env', 'DB_PASSWORD=§', 'ab;Cd,e7'],
  ['.env', 'PASSWORD_DB=§', 'Summer2024!'],
  ['A.java', 'String PASSWORD_ADMIN = "§";', 'Summer2024!'],
  ['a.py', 'password: str = Field(default="§")', 'Summer2024!'],
  ['a.md', '**Password:** §', 'Summer2024!'],
  ['a.md', '| Password | `§` |', 'Summer2024!'],
  ['.env', 'GCP_CREDENTIALS=§', noise(3000)],
])('%s: %j has only its value masked (%s)', async (path, template, value) => {
  expect(
    await redact(
      template.replace('§', () => value),
      path,
    ),
  ).toBe(template.replace('§', MASK));
});

test('a value of ten megabytes is masked', async () => {
  expect(await redact(`token ${RANDOM.repeat(625_000)}`, 'a.yml')).toBe(`token ${MASK}`);
});

test('both the old and the new value under one name are masked', async () => {
  const file = changed('pod.yaml', [' - name: DB_PASSWORD', '-  value: sunshine', '+  value: moonlight']);
  expect(textsOf(await createRedactor([]).file(file)).slice(1)).toEqual([`  value: ${MASK}`, `  value: ${MASK}`]);
});

test.each([
  ['a.py', 'fields = ["password", "email"]'],
  ['a.py', 'password = form.password2'],
  ['a.py', 'cache_key = "users"'],
  ['a.py', 'cache.get("user:1234:cart:item:total")'],
  ['shadow', 'daemon:*:19000:0:99999:7:::'],
  ['a.ino', 'WiFi.begin("Open network");'],
  ['a.py', 'token = "identifier"'],
  ['a.py', 'get_password("Prompt")'],
  ['a.py', 'DB_PASSWORD = "db_password"'],
  ['a.js', 'log("Wrong password " + name + " given")'],
  ['a.php', "'password' => 'required|min:8',"],
  ['a.html', '<label for="password">Password</label>'],
  ['a.yml', 'persist-credentials: false'],
  ['a.yml', `token: \${{ secrets.TOKEN }}\n- uses: acme/auth@${'0a1b9c7d3e'.repeat(4)}`],
  ['a.csproj', '<Reference Include="System, PublicKeyToken=b77a5c561934e089" />'],
  ['a.py', 'from jwt import _Ed25519PublicKey, Base64UrlToUtf8Str'],
  ['a.js', `const token = ${RANDOM}(input);`],
  ['a.py', 'password_field = "login"'],
  [undefined, 'The token goes through Base64UrlToUtf8Str first.'],
  ['pod.yaml', '- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: main'],
  ['pod.yaml', '- name: HOST\n  value: database\n- name: DB_PASSWORD\n  valueFrom: {}'],
  ['a.sh', 'curl -u "$USER:$PASS" host && mysql --password --host db'],
  ['de.json', '"password": "Passwort"'],
  [undefined, 'It passes password=user_input on, and the password is stored as text.'],
])('%s: %j is sent as written', async (path, text) => {
  expect(await redact(text, path)).toBe(text);
});

test.each([
  ['src/config.js', `apiKey: "${TOKENS.google(0)}",\nauthDomain: "shop.firebaseapp.com",`],
  ['app/google-services.json', `"api_key": "${TOKENS.google(0)}"`],
  ['.env', `NEXT_PUBLIC_SEARCH_API_KEY=${noise(32)}`],
  ['a.js', `const apiKey = "pk_live_${noise(24)}";`],
  ['a.js', `accessToken = "pk.eyJ${noise(40)}.${noise(22)}";`],
  ['de.json', '"password": "Passwort",\n"password_hint": "Mindestens8Zeichen",\n"new_password": "Mindestens8Zeichen"'],
  ['config/locales/nl.yml', 'password: wachtwoordherstel'],
  ['a.yml', 'password: development'],
  ['values.yaml', 'tlsSecret: wildcard-acme-io-tls\nimagePullSecret: regcred-prod-01'],
  ['a.ts', 'const ACCESS_TOKEN = "access_token_v2";'],
  ['a.properties', 'db.password=@db.password1@\nmail.password=__MAIL_PASSWORD_1__'],
  ['seed.yml', `password: $2a$10$${noise(53)}`],
  ['a.ts', `const USDC_TOKEN = "0x${'A0b86991c6'.repeat(4)}";`],
  ['a.js', `apiKey: "${TOKENS.google(0)}",\nappId: "1:23:web:4f",`],
  [
    'a.js',
    `key = "eyJ${noise(33)}.${Buffer.from('{"iss":"supabase","role":"anon"}').toString('base64url')}.${noise(43)}"`,
  ],
])('%s: %j is no finding', async (path, text) => {
  expect(await scanSecrets(added(path, text), 'all')).toEqual([]);
});

test.each(['development', 'internationalization', 'db-primary-eu-west', 'base64'])(
  'masking %s as a password leaves the word alone elsewhere',
  async (word) => {
    const files = [added('a.yml', `password: ${word}`), added('b.js', `mode === '${word}'`)];
    const masked = await maskFiles(files, createRedactor([]));
    expect(masked.flatMap(textsOf)).toEqual([`password: ${MASK}`, `mode === '${word}'`]);
  },
);

test('a field that the record gains is masked without being listed', async () => {
  const token = TOKENS.github(0);
  const masked = await maskProse(
    { later: { added: [token] }, verdict: 'REQUEST_CHANGES' },
    createRedactor(['REQUEST_CHANGES']),
  );
  expect(masked).toEqual({ later: { added: [MASK] }, verdict: 'REQUEST_CHANGES' });
});
