const CONFIGURATION =
  /(?:^|[/.])(?:env|envrc|dockerfile|makefile|npmrc|pypirc|credentials)(?:\.(?![cm]?[jt]sx?$|py$|go$|r[bs]$|java$)[\w.-]{1,40})?$|\.(?:ya?ml|properties|toml|ini|cfg|cnf|conf|sh|bash|zsh|service)$/i;
const HOLDS_COMMANDS = /\.(?:(?:ba|z)?sh|ya?ml|envrc|service|toml)$|(?:docker|make)file/i;
const PROSE = /\.(?:mdx?|rst|txt|adoc|log)$/i;
const LOCKFILE = /(?:[.-]lock(?:\.json|\.yaml|file)?|go\.sum|shrinkwrap\.json)$/i;
const SAMPLE_WORD = /(?:^|[/._-])(?:(?:test|spec|fixture|mock|example|sample|doc)s?|testdata|testing|e2e)(?:[/._-]|$)/i;
const SAMPLE_NAME = /(?:Tests?\.\w{1,6}|conftest\.py|\.mdx?|\.rst|\.adoc)$/;
const KEY_FILE = /(?:\.(?:key|p8|ppk)|(?:^|\/)id_(?:rsa|dsa|ecdsa|ed25519)|key\.pem)$/i;

export interface FileKind {
  /** In `code` a bare word is a variable; elsewhere it is a value. */
  syntax: 'code' | 'configuration' | 'prose' | 'lockfile';
  /** Tests, examples and documentation, where made-up credentials are the norm. */
  sample: boolean;
  /** A shell may run its lines, so `&` or `|` ends a bare value. */
  shell: boolean;
  /** Named as private keys are. */
  keyFile: boolean;
}

/** Text with no path is prose. */
export function kindOf(path: string | undefined): FileKind {
  if (path === undefined) return { syntax: 'prose', sample: false, shell: false, keyFile: false };
  return {
    syntax: syntaxOf(path),
    sample: SAMPLE_WORD.test(path) || SAMPLE_NAME.test(path),
    shell: HOLDS_COMMANDS.test(path),
    keyFile: KEY_FILE.test(path) && !/pub(?:lic)?[._-]?key/i.test(path),
  };
}

function syntaxOf(path: string): FileKind['syntax'] {
  if (LOCKFILE.test(path)) return 'lockfile';
  if (PROSE.test(path)) return 'prose';
  return CONFIGURATION.test(path) ? 'configuration' : 'code';
}
