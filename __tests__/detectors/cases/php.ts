const tagged = (lines) => lines.map((body) => `<?php\nfunction handle($name, int $limit) {\n${body}\n}`);
const cases = (fires, quiet) => ({ fires: tagged(fires), quiet: tagged(quiet) });

export const php = {
  'security:sql-injection': cases(
    [
      `$db->query("SELECT * FROM users WHERE name = '" . $_GET['name'] . "'"); ◀`,
      `$id = $_GET['id'];\n$sql = "SELECT * FROM users WHERE id = $id";\nmysqli_query($link, $sql); ◀`,
      `$q = 'SELECT * FROM t';\n$q .= " WHERE a = '{$name}'";\nDB::select($q); ◀`,
      `$this->pdo->exec(sprintf('DELETE FROM t WHERE a = "%s"', $name)); ◀`,
      `User::whereRaw("name = '$name'")->get(); ◀`,
    ],
    [
      `$db->prepare('SELECT * FROM users WHERE name = ?')->execute([$name]);`,
      `$db->query("SELECT * FROM t WHERE a = " . (int) $name . " LIMIT $limit");`,
      `$db->query('SELECT * FROM t WHERE a = ' . intval($name) . ' AND b = ' . $db->quote($name));`,
      `$db->prepare('SELECT * FROM t WHERE a IN (' . str_repeat('?,', count($name)) . '?)');`,
      `$db->prepare('UPDATE t SET a = ' . static::sqlHexDecode(':a'));`,
      `$wpdb->get_row("SELECT * FROM {$wpdb->prefix}posts");`,
    ],
  ),
  'security:command-injection': cases(
    [`shell_exec('ping ' . $name); ◀`, '$out = `ls $name`; ◀'],
    [`exec('ping ' . escapeshellarg($name));`, `$redis->exec("a $name");`],
  ),
  'security:code-injection': cases([`eval($name); ◀`], [`eval('return 1;');`]),
  'security:unsafe-deserialization': cases(
    [`unserialize($_COOKIE['cart']); ◀`],
    [`unserialize($name, ['allowed_classes' => false]);`],
  ),
  'security:weak-password-hash': cases([`$hash = md5($password); ◀`], [`$tag = md5($name);`]),
  'security:tls-verification-off': cases(
    [`curl_setopt($ch, CURLOPT_SSL_VERIFYPEER, false); ◀`],
    [`curl_setopt($ch, CURLOPT_SSL_VERIFYPEER, true);`],
  ),
};
