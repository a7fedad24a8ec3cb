const inFunction = (body) => `void handle(const char *name, int limit) {\n${body}\n}`;
const cases = (fires, quiet) => ({ fires: fires.map(inFunction), quiet: quiet.map(inFunction) });

export const cpp = {
  'security:sql-injection': cases(
    [
      `char q[99];\nsnprintf(q, sizeof q, "SELECT * FROM t WHERE a = '%s'", name);\nsqlite3_exec(db, q, 0, 0, 0); ◀`,
      `std::string q = "SELECT * FROM t WHERE a = '" + std::string(name) + "'";\nPQexec(conn, q.c_str()); ◀`,
    ],
    [
      `sprintf(q, "SELECT * FROM t LIMIT %d", limit);\nmysql_query(db, q);`,
      `sqlite3_prepare_v2(db, "SELECT * FROM t WHERE a = ?", -1, &s, 0);`,
      `std::string q = "SELECT * FROM t LIMIT " + std::to_string(limit);\nPQexec(conn, q.c_str());`,
    ],
  ),
  'security:command-injection': cases(
    [
      `char c[99];\nstrcpy(c, "ping ");\nstrcat(c, name);\nsystem(c); ◀`,
      `std::ostringstream c;\nc << "ping " << name;\nstd::system(c.str().c_str()); ◀`,
    ],
    [`system("ls");`, `execlp("ping", "ping", name, NULL);`],
  ),
  'security:tls-verification-off': cases(
    [`curl_easy_setopt(h, CURLOPT_SSL_VERIFYPEER, 0L); ◀`],
    [`curl_easy_setopt(h, CURLOPT_SSL_VERIFYPEER, 1L);`],
  ),
};
