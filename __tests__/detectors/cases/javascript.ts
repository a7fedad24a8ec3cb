export const javascript = {
  'security:sql-injection': {
    fires: [
      'db.query(`SELECT * FROM users WHERE id = ${req.params.id}`); ◀',
      `await pool.query("SELECT * FROM users WHERE name = '" + name + "'"); ◀`,
      "let q = 'SELECT * FROM users';\nif (sort) q += ` ORDER BY ${sort}`;\ndb.prepare(q).all(); ◀",
      "prisma.$queryRawUnsafe(`DELETE FROM users WHERE email = '${email}'`); ◀",
      "knex('users')\n  .select()\n  .whereRaw(`name = '${name}'`); ◀",
      "function find(tags) {\nlet q = 'SELECT * FROM t WHERE 1';\ntags.forEach((tag) => (q += ` OR tag = ${tag}`));\ndb.query(q); ◀\n}",
      `db.query(util.format("SELECT * FROM t WHERE a = '%s'", a)); ◀`,
    ],
    quiet: [
      "db.query('SELECT * FROM users WHERE id = $1', [id]);",
      'db.query(sql`SELECT * FROM users WHERE id = ${id}`);',
      'prisma.$queryRaw`SELECT * FROM users WHERE id = ${id}`;',
      '// db.query(`SELECT * FROM users WHERE id = ${id}`);',
      "db.query(`SELECT * FROM t WHERE id IN (${ids.map(() => '?').join(',')})`, ids);",
      'db.query(`SELECT * FROM t WHERE id IN (${ids.map((_, i) => `$${i + 1}`).join()})`, ids);',
      'db.query(`SELECT * FROM ${TABLE} WHERE a = ${db.escape(a)} LIMIT ${Number(limit)}`);',
      'app.get(`/users/${id}`, handler);',
    ],
  },
  'security:command-injection': {
    fires: [
      'exec(`convert ${file} out.png`); ◀',
      "const command = 'git log ' + branch;\nchild_process.execSync(command); ◀",
      "spawn('sh', ['-c', `ls ${folder}`]); ◀",
      'spawn(`ls ${folder}`, { shell: true }); ◀',
    ],
    quiet: ['pattern.exec(`${a} ${b}`);', '/x/.exec(a + b);', "execFile('git', ['log', `${a}..${b}`]);", "exec('ls');"],
  },
  'security:code-injection': {
    fires: ['eval(req.body.code); ◀', "new Function('a', 'return ' + body); ◀", 'vm.runInNewContext(script); ◀'],
    quiet: ["new Function('return this')();", 'redis.eval(script, 0);', "const help = 'never eval(input)';"],
  },
  'security:unsafe-deserialization': {
    fires: ['serialize.unserialize(req.cookies.profile); ◀'],
    quiet: ['JSON.parse(req.cookies.profile);', 'yaml.load(text);'],
  },
  'security:tls-verification-off': {
    fires: [
      'new https.Agent({\n  rejectUnauthorized: false, ◀\n});',
      "process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0'; ◀",
    ],
    quiet: ['connect({ rejectUnauthorized: true });', "warn('Do not set rejectUnauthorized: false');"],
  },
  'security:weak-password-hash': {
    fires: ["crypto.createHash('md5').update(password).digest('hex'); ◀", 'md5(req.body.password); ◀'],
    quiet: ["createHash('md5').update(body).digest('hex');", "createHash('sha256').update(password);"],
  },
};

export const typescript = {
  ...javascript,
  'security:sql-injection': {
    fires: [
      ...javascript['security:sql-injection'].fires,
      'function find(name: string) {\n  return db.query<User>(`SELECT * FROM t WHERE a = ${name!}` as string); ◀\n}',
    ],
    quiet: [
      ...javascript['security:sql-injection'].quiet,
      'function page(limit: number) {\n  return db.query(`SELECT * FROM users LIMIT ${limit}`);\n}',
    ],
  },
};

export const tsx = {
  'security:code-injection': {
    fires: ['const Sum = ({ text }: Props) => <b>{eval(text)}</b>; ◀'],
    quiet: ['const Tip = () => <p>Never call eval(text)</p>;'],
  },
};
