const inMethod = (body) => `class Users {\nvoid handle(String name, int limit) {\n${body}\n}\n}`;
const cases = (fires, quiet) => ({ fires: fires.map(inMethod), quiet: quiet.map(inMethod) });

export const java = {
  'security:sql-injection': cases(
    [
      `statement.executeQuery("SELECT * FROM users WHERE name = '" + name + "'"); ◀`,
      `String q = String.format("DELETE FROM users WHERE name = '%s'", name);\nconnection.prepareStatement(q); ◀`,
      `StringBuilder q = new StringBuilder("SELECT * FROM t");\nq.append(" WHERE a = ").append(name);\njdbc.queryForList(q.toString()); ◀`,
      `em.createQuery("from User where name = '%s'".formatted(name)); ◀`,
    ],
    [
      `connection.prepareStatement("SELECT * FROM users " + "WHERE name = ?");`,
      `statement.executeQuery("SELECT * FROM " + Tables.USERS + " LIMIT " + limit);`,
      `long id = user.getId();\nstatement.execute("DELETE FROM users WHERE id = " + id);`,
      `jdbc.query("SELECT * FROM t WHERE id IN (" + String.join(",", Collections.nCopies(n, "?")) + ")", ids);`,
      `/* statement.execute("DELETE FROM users WHERE name = " + name); */`,
      `executor.execute("task " + name);`,
    ],
  ),
  'security:command-injection': cases(
    [`Runtime.getRuntime().exec("ping " + name); ◀`, `new ProcessBuilder("sh", "-c", "ls " + name).start(); ◀`],
    [`new ProcessBuilder("ls", "--sort=" + name);`, `Runtime.getRuntime().exec(new String[] {"ls", "./" + name});`],
  ),
  'security:code-injection': cases(
    [`engine.eval(name); ◀`, `new SpelExpressionParser().parseExpression(name); ◀`],
    [`engine.eval("1 + 1");`, `expression.eval(name);`],
  ),
  'security:unsafe-deserialization': cases(
    [`try (ObjectInputStream in = new ObjectInputStream(request.getInputStream())) {\nin.readObject(); ◀\n}`],
    [`mapper.readValue(name, User.class);`, `json.readObject();`],
  ),
  'security:tls-verification-off': cases(
    [`builder.setSSLHostnameVerifier(NoopHostnameVerifier.INSTANCE); ◀`, `c.setHostnameVerifier((host, s) -> true); ◀`],
    [`c.setHostnameVerifier((host, s) -> host.equals(name));`, `log.warn("NoopHostnameVerifier.INSTANCE");`],
  ),
  'security:weak-password-hash': cases(
    [
      `MessageDigest md = MessageDigest.getInstance("MD5");\nmd.digest(password.getBytes()); ◀`,
      `DigestUtils.sha1Hex(password); ◀`,
    ],
    [`DigestUtils.md5Hex(contents);`, `MessageDigest.getInstance("SHA-256").digest(password.getBytes());`],
  ),
};
