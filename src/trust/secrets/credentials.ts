/** Files that hold credentials, known by their names. The scanner's rules miss a plain password. */

const TEMPLATE = /[._-](example|sample|template|tmpl|tpl|dist|defaults?|schema)(\.[^/]*)?$/i;
const TEMPLATE_FIRST = /(^|\/)\.?(example|sample|template)[._-][^/]*$/i;
/** A value that is written out, as opposed to one that names a variable. */
const VALUE = String.raw`["']?[ \t]*[=:][ \t]*["']?[^\s"'$]`;

/** Where files of a name are often harmless, `holds` tells the others apart. */
const KINDS: { name: RegExp; holds?: RegExp }[] = [
  { name: /(^|\/)\.env([._-](?!.*\.([cm]?[jt]s|md)$)[^/]*)?$|\.env$|(^|\/)\.dev\.vars$/i },
  { name: /\.(p12|pfx|p8|ppk|jks|keystore|kdbx|key|tfstate|tfstate\.backup)$/i },
  { name: /(^|\/)(id_(rsa|dsa|ecdsa|ed25519)(_sk)?|[._]netrc|\.pgpass|\.htpasswd)$/i },
  {
    name: /(^|\/)(\.git-credentials|\.vault-token|\.?credentials\.json|client_secret[^/]*\.json)$/i,
  },
  { name: /(^|\/)(\.aws\/credentials|\.kube\/config|kubeconfig|\.cargo\/credentials(\.toml)?)$/i },
  { name: /\.pem$/i, holds: /PRIVATE KEY-----/ },
  {
    name: /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|\.pypirc|\.envrc|\.my\.cnf|\.docker\/config\.json)$/i,
    holds: new RegExp(`(auth|authident|token|password|secret|_key)${VALUE}`, "i"),
  },
];

/** `read` is called only where the name alone does not settle it. A file it cannot give counts. */
export async function isCredentialFile(
  path: string,
  read: () => Promise<Buffer | undefined>,
): Promise<boolean> {
  const kind = KINDS.find(({ name }) => name.test(path));
  if (!kind || TEMPLATE.test(path) || TEMPLATE_FIRST.test(path)) return false;
  const bytes = kind.holds && (await read());
  // Without its NULs, UTF-16 reads as the same words.
  return !bytes || kind.holds?.test(bytes.toString("latin1").replaceAll("\0", "")) === true;
}
