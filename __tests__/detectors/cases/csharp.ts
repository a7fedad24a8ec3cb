const inMethod = (body) => `class Users {\nvoid Find(string name, int limit) {\n${body}\n}\n}`;
const cases = (fires, quiet) => ({ fires: fires.map(inMethod), quiet: quiet.map(inMethod) });

export const csharp = {
  'security:sql-injection': cases(
    [
      `var cmd = new SqlCommand("SELECT * FROM users WHERE name = '" + Request.Query["name"] + "'", conn); ◀`,
      `var sql = $"SELECT * FROM users WHERE name = '{name}'";\nconn.Query<User>(sql); ◀`,
      `cmd.CommandText = string.Format("DELETE FROM t WHERE a = '{0}'", name); ◀`,
      `var b = new StringBuilder("SELECT * FROM t WHERE a = ");\nb.Append(name);\ndb.Users.FromSqlRaw(b.ToString()); ◀`,
    ],
    [
      `var cmd = new SqlCommand("SELECT * FROM users WHERE name = @name", conn);`,
      `db.Users.FromSqlInterpolated($"SELECT * FROM users WHERE name = {name}");`,
      `conn.Query($"SELECT TOP {limit} * FROM {nameof(Users)} WHERE id = {int.Parse(name)}");`,
    ],
  ),
  'security:command-injection': cases(
    [`Process.Start("cmd.exe", "/c ping " + name); ◀`],
    [`Process.Start("ping", name);`, `Process.Start("cmd.exe", "/c dir");`],
  ),
  'security:unsafe-deserialization': cases(
    [`var f = new BinaryFormatter();\nf.Deserialize(stream); ◀`],
    [`JsonSerializer.Deserialize<User>(name);`],
  ),
  'security:tls-verification-off': cases(
    [`handler.ServerCertificateCustomValidationCallback = (a, b, c, d) => true; ◀`],
    [`handler.ServerCertificateCustomValidationCallback = (a, b, c, d) => Check(b);`],
  ),
};
