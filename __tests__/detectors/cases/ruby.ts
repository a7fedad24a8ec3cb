export const ruby = {
  'security:sql-injection': {
    fires: [
      `User.where("name = '#{params[:name]}'") ◀`,
      `sql = "SELECT * FROM users"\nsql << " WHERE name = '#{name}'"\nconnection.execute(sql) ◀`,
      `User.find_by_sql("SELECT * FROM users WHERE name = '%s'" % name) ◀`,
      `connection.execute(<<~SQL.squish) ◀\n  DELETE FROM users WHERE name = '#{name}'\nSQL`,
    ],
    quiet: [
      `User.where("name LIKE ?", "%#{name}%")`,
      `User.where(name: "a = #{name}")`,
      `User.where('name = #{name}')`,
      `User.where("name = #{connection.quote(name)} AND age = #{age.to_i}")`,
      `connection.execute("DELETE FROM #{table_name}")`,
      `# User.where("name = '#{name}'")`,
    ],
  },
  'security:command-injection': {
    fires: [
      `system("ping #{host}") ◀`,
      'listing = `ls #{folder}` ◀',
      `%x(cat #{name}) ◀`,
      `system("sh", "-c", "ls #{a}") ◀`,
    ],
    quiet: [
      `system("ping", "#{host}.local")`,
      '`ls #{Shellwords.escape(folder)}`',
      '`git status`',
      `system(*words)`,
      `system("#{root}/bin/ping", host)`,
    ],
  },
  'security:code-injection': {
    fires: [`eval(params[:code]) ◀`, `record.instance_eval(script) ◀`],
    quiet: [`instance_eval(&block)`, `instance_eval { run }`, `eval("1 + 1")`],
  },
  'security:unsafe-deserialization': {
    fires: [`Marshal.load(cookies[:cart]) ◀`, `YAML.unsafe_load(body) ◀`],
    quiet: [`YAML.safe_load(body)`, `Marshal.load(Marshal.dump(record))`, `JSON.parse(body)`],
  },
  'security:tls-verification-off': {
    fires: [`http.verify_mode = OpenSSL::SSL::VERIFY_NONE ◀`],
    quiet: [`http.verify_mode = OpenSSL::SSL::VERIFY_PEER`, `warn if mode == OpenSSL::SSL::VERIFY_NONE`],
  },
  'security:weak-password-hash': {
    fires: [`Digest::MD5.hexdigest(params[:password]) ◀`, `Digest::SHA1.hexdigest("#{salt}#{password}") ◀`],
    quiet: [`Digest::MD5.hexdigest(email)`, `Digest::SHA256.hexdigest(password)`],
  },
};
