const inFunction = (body) => `func handle(name string, limit int) {\n${body}\n}`;
const cases = (fires, quiet) => ({ fires: fires.map(inFunction), quiet: quiet.map(inFunction) });

export const go = {
  'security:sql-injection': cases(
    [
      `db.Query("SELECT * FROM users WHERE name = '" + name + "'") ◀`,
      `q := fmt.Sprintf("SELECT * FROM users WHERE name = '%s' LIMIT %d", name, limit)\ndb.QueryContext(ctx, q) ◀`,
      `var b strings.Builder\nb.WriteString("SELECT * FROM t WHERE a = ")\nb.WriteString(name)\ndb.Query(b.String()) ◀`,
      `var b strings.Builder\nfmt.Fprintf(&b, "DELETE FROM t WHERE a = '%s'", name)\ndb.Exec(b.String()) ◀`,
      `db.Get(&user, "SELECT * FROM users WHERE name = " + name) ◀`,
      `db.Where("name = '" + name + "'").First(&user) ◀`,
    ],
    [
      `db.Query("SELECT * FROM users WHERE name = $1", name)`,
      `db.Query(fmt.Sprintf("SELECT * FROM users LIMIT %d", page.Size))`,
      `db.Query("SELECT * FROM users LIMIT " + strconv.Itoa(limit))`,
      `db.Query("SELECT * FROM t WHERE id IN (?" + strings.Repeat(",?", len(ids)-1) + ")", ids...)`,
      `db.Exec("DROP TABLE " + pq.QuoteIdentifier(name))`,
      `db.Query("SELECT * FROM users WHERE " + b.buildCondition(), b.args...)`,
      `// db.Query("SELECT * FROM users WHERE name = " + name)`,
    ],
  ),
  'security:command-injection': cases(
    [
      `exec.Command("sh", "-c", "ping "+name) ◀`,
      `exec.CommandContext(ctx, "/bin/bash", "-c", fmt.Sprintf("ls %s", name)) ◀`,
    ],
    [`exec.Command("ping", "-c", "1"+name)`, `exec.Command("sh", "-c", "make clean")`],
  ),
  'security:tls-verification-off': cases(
    [`c := &tls.Config{\nInsecureSkipVerify: true, ◀\n}`, `config.InsecureSkipVerify = true ◀`],
    [
      `c := &tls.Config{InsecureSkipVerify: options.Insecure}`,
      `// InsecureSkipVerify: true`,
      `if options.IgnoreTLSErrors {\nconfig.InsecureSkipVerify = true\n}`,
    ],
  ),
  'security:weak-password-hash': cases(
    [`sum := md5.Sum([]byte(password)) ◀`, `h := sha1.New()\nh.Write([]byte(user.Password)) ◀`],
    [`sum := md5.Sum(contents)`, `sum := sha256.Sum256([]byte(password))`],
  ),
};
