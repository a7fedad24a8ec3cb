const inFunction = (body) => `fn handle(name: &str, limit: u32) {\n${body}\n}`;
const cases = (fires, quiet) => ({ fires: fires.map(inFunction), quiet: quiet.map(inFunction) });

export const rust = {
  'security:sql-injection': cases(
    [
      `sqlx::query(&format!("SELECT * FROM users WHERE name = '{name}'")); ◀`,
      `let q = format!("DELETE FROM users WHERE name = '{}'", user.name);\nconn.execute(&q, [])?; ◀`,
      `let mut q = String::from("SELECT * FROM t WHERE a = ");\nq.push_str(name);\nsqlx::query_as::<_, User>(&q); ◀`,
      `let mut q = String::new();\nwrite!(q, "SELECT * FROM t WHERE a = {name}");\nconn.prepare(q.as_str()); ◀`,
    ],
    [
      `sqlx::query("SELECT * FROM users WHERE name = $1").bind(name);`,
      `sqlx::query!("SELECT * FROM users WHERE name = $1", name);`,
      `conn.execute(&format!("SELECT * FROM {TABLE} LIMIT {limit}"), []);`,
      `let marks = vec!["?"; ids.len()].join(",");\nconn.prepare(&format!("SELECT * FROM t WHERE id IN ({marks})"));`,
      `sqlx::query(AssertSqlSafe(format!("SELECT * FROM {name}")));`,
      `// conn.execute(&format!("DELETE FROM t WHERE a = {name}"), []);`,
    ],
  ),
  'security:command-injection': cases(
    [
      `Command::new("sh")\n.arg("-c")\n.arg(format!("ls {name}")) ◀\n.output();`,
      `let script = format!("ls {}", name);\nCommand::new("bash").args(["-c", &script]); ◀`,
    ],
    [`Command::new("ls").arg(format!("./{name}"));`, `Command::new("sh").arg("-c").arg("make clean");`],
  ),
  'security:tls-verification-off': cases(
    [`Client::builder()\n.danger_accept_invalid_certs(true) ◀\n.build();`],
    [`Client::builder().danger_accept_invalid_certs(options.insecure);`, `// danger_accept_invalid_certs(true)`],
  ),
  'security:weak-password-hash': cases(
    [`md5::compute(password); ◀`, `let mut hasher = Sha1::new();\nhasher.update(password.as_bytes()); ◀`],
    [`md5::compute(contents);`, `Sha256::digest(password);`],
  ),
};
