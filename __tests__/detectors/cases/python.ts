export const python = {
  'security:sql-injection': {
    fires: [
      `cursor.execute(f"SELECT * FROM users WHERE name = '{name}'") ◀`,
      `cursor.execute("SELECT * FROM users WHERE name = '%s'" % name) ◀`,
      `cursor.execute("DELETE FROM users WHERE id = {}".format(user_id)) ◀`,
      `cursor.execute("SELECT * FROM " + table) ◀`,
      `q = "SELECT * FROM users"\nif name:\n    q += " WHERE name = '" + name + "'"\ncursor.execute(q) ◀`,
      `parts = ["SELECT * FROM users"]\nparts.append(f"ORDER BY {order}")\ncursor.execute(" ".join(parts)) ◀`,
      `session.execute(text(f"UPDATE users SET role = '{role}'")) ◀`,
      `cursor.execute( ◀\n    f"""\n    SELECT * FROM users\n    WHERE name = '{name}' AND age = %s\n    """,\n    (age,),\n)`,
      `where = "name = '" + name + "'"\ncursor.execute("SELECT * FROM t WHERE " + where) ◀`,
      `cursor.execute(f"SELECT * FROM cars WHERE state = '{condition}'") ◀`,
      `query.filter(text(f"name = '{name}'")) ◀`,
    ],
    quiet: [
      `cursor.execute("SELECT * FROM users WHERE name = %s", (f"%{name}%",))`,
      `# cursor.execute(f"SELECT * FROM users WHERE name = '{name}'")`,
      `HELP = 'cursor.execute("SELECT * FROM t WHERE a = " + a)'`,
      `marks = ",".join("?" * len(ids))\ncursor.execute(f"SELECT * FROM users WHERE id IN ({marks})", ids)`,
      `cursor.execute("SELECT * FROM t WHERE id IN (%s)" % ", ".join("?" for _ in ids), ids)`,
      `cursor.execute(f"SELECT * FROM {USERS_TABLE} LIMIT {int(limit)}")`,
      `cursor.execute("SELECT * FROM users LIMIT %d" % limit)`,
      `def page(cursor, limit: int):\n    cursor.execute(f"SELECT * FROM users LIMIT {limit}")`,
      `for table in ("users", "posts"):\n    cursor.execute(f"DELETE FROM {table}")`,
      `order = "ASC" if up else "DESC"\ncursor.execute("SELECT * FROM t ORDER BY id " + order)`,
      `cursor.execute(sql.SQL("SELECT * FROM {}").format(sql.Identifier(table)))`,
      `q = f"SELECT * FROM t WHERE a = {a}"\nq = "SELECT * FROM t"\ncursor.execute(q)`,
      `def a(x):\n    q = f"SELECT * FROM t WHERE a = {x}"\ndef b(q):\n    cursor.execute(q)`,
      `query += " ORDER BY id"\ncursor.execute(query, values)`,
      `job.execute(f"step {number}")`,
    ],
  },
  'security:command-injection': {
    fires: [
      `os.system("ping " + host) ◀`,
      `command = f"tar xf {archive}"\nsubprocess.run(command, shell=True) ◀`,
      `subprocess.check_output(["bash", "-c", f"cat {name}"]) ◀`,
    ],
    quiet: [
      `subprocess.run(["ping", host])`,
      `subprocess.run(["git", "-c", f"user.name={name}", "commit"])`,
      `subprocess.run(["sh", "-c", 'cat "$1"', "sh", f"{name}.txt"])`,
      `os.system(f"ping {shlex.quote(host)}")`,
      `subprocess.run("make clean", shell=True)`,
    ],
  },
  'security:code-injection': {
    fires: [`result = eval(request.args["sum"]) ◀`, `exec(f"value = {text}") ◀`],
    quiet: [`ast.literal_eval(text)`, `model.eval()`, `frame.eval(expression)`, `eval("1 + 1")`],
  },
  'security:unsafe-deserialization': {
    fires: [`pickle.loads(request.data) ◀`, `yaml.load(stream) ◀`, `yaml.load(stream, Loader=yaml.UnsafeLoader) ◀`],
    quiet: [
      `yaml.safe_load(s)`,
      `yaml.load(s, Loader=yaml.SafeLoader)`,
      `json.loads(s)`,
      `pickle.loads(pickle.dumps(a))`,
    ],
  },
  'security:tls-verification-off': {
    fires: [`requests.get(\n    url,\n    verify=False, ◀\n)`, `context.verify_mode = ssl.CERT_NONE ◀`],
    quiet: [`requests.get(url, verify=True)`, `def load(verify=False):\n    pass`, `# session.verify = False`],
  },
  'security:weak-password-hash': {
    fires: [`hashlib.md5(password.encode()).hexdigest() ◀`, `h = hashlib.sha1()\nh.update(salt + user.password) ◀`],
    quiet: [
      `hashlib.md5(contents).hexdigest()`,
      `hashlib.sha1(password_file_bytes)`,
      `hashlib.scrypt(password, salt=s)`,
    ],
  },
};
