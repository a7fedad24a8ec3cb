const CONFIGURATION =
  /(?:^|[/.])(?:env|envrc|flaskenv|dockerfile|makefile|npmrc|pypirc|netrc|containerfile|procfile|credentials)(?:\.(?![cm]?[jt]sx?$|py$|go$|r[bs]$|java$)[\w.-]{1,40})?$|\.(?:ya?ml|properties|toml|ini|cfg|cnf|conf|sh|bash|zsh|fish|bat|cmd|service)$/i;
const HOLDS_COMMANDS =
  /\.(?:(?:ba|z)?sh|ya?ml|envrc|service|toml)$|(?:docker|make|container|proc)file|\.(?:fish|bat|cmd)$/i;
const PROSE = /\.(?:mdx?|rst|txt|adoc|log)$/i;
const LOCKFILE = /(?:[.-]lock(?:\.json|\.yaml|file)?|go\.sum|shrinkwrap\.json)$/i;
const SAMPLE_WORD = /(?:^|[/._-])(?:(?:test|spec|fixture|mock|example|sample|doc)s?|testdata|testing|e2e)(?:[/._-]|$)/i;
const SAMPLE_NAME = /(?:Tests?\.\w{1,6}|conftest\.py|env\.(?:template|dist)|\.mdx?|\.rst|\.adoc)$/;
const TRANSLATION =
  /\.(?:pot?|xlf|xliff|arb|ftl|strings)$|(?:^|\/)(?:_?locales?|i18n|l10n|lang(?:uage)?s?|translations?|values-[a-z]{2}(?:-\w+)?)\/|(?:^|[/._])(?:ar|bg|ca|cs|da|de|el|en|es|et|fa|fi|fr|he|hi|hr|hu|it|ja|ko|lt|lv|nb|nl|pl|pt|ro|ru|sk|sl|sv|th|tr|uk|vi|zh)(?:[_-][A-Z]\w{1,3})?\.(?:json|resx)$|(?:^|\/)messages\w*\.properties$/;
const KEY_FILE = /(?:\.(?:key|p8|ppk)|(?:^|\/)id_(?:rsa|dsa|ecdsa|ed25519)|key\.pem)$/i;

export interface FileKind {
  /** In `code` a bare word is a variable; elsewhere it is a value. */
  syntax: 'code' | 'configuration' | 'prose' | 'lockfile';
  /** Tests, examples and documentation, where made-up credentials are the norm. */
  sample: boolean;
  /** Its words are labels, whatever their keys are called. */
  translation: boolean;
  /** A shell may run its lines, so `&` or `|` ends a bare value. */
  shell: boolean;
  /** Named as private keys are. */
  keyFile: boolean;
}

/** Text with no path is prose. */
export function kindOf(path: string | undefined): FileKind {
  if (path === undefined) return { syntax: 'prose', sample: false, translation: false, shell: false, keyFile: false };
  return {
    syntax: syntaxOf(path),
    sample: SAMPLE_WORD.test(path) || SAMPLE_NAME.test(path),
    translation: TRANSLATION.test(path),
    shell: HOLDS_COMMANDS.test(path),
    keyFile: KEY_FILE.test(path) && !/pub(?:lic)?[._-]?key/i.test(path),
  };
}

function syntaxOf(path: string): FileKind['syntax'] {
  if (LOCKFILE.test(path)) return 'lockfile';
  if (PROSE.test(path)) return 'prose';
  return CONFIGURATION.test(path) ? 'configuration' : 'code';
}
