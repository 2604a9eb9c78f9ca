import { EVERY, isLiteral, replaceMarkers, SOME } from "../value.ts";
import { matchesSegment, relation } from "./glob.ts";
import { baseName } from "./resolve.ts";

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

const CREDENTIAL = anyOf(
  /(^|\/)(g?shadow(-|\.bak|\.old)?|opasswd|master\.passwd|\.?htpasswd|\.htdigest|ipsec\.secrets|(chap|pap)-secrets|sasl_passwd(\.db)?)$/,
  /(^|\/)(id_(rsa|dsa|ecdsa|ed25519)[^/]*|ssh_host_\w+_key|[^/]*[_-](rsa|ed25519)|(deploy|private|ssh)[_-]?key)$/,
  /\.(key|pem|p12|pfx|jks|keystore|keytab|keyring|ppk|kdbx|ovpn|kubeconfig|tfstate(\.backup)?|tfvars(\.json)?|env|secrets?|token|password|pass)(\.(bak|old|orig))?$/,
  /(^|\/)(\.env([._-][^/]*)?|\.envrc|[._]netrc|\.pgpass|\.pg_service\.conf|\.my(login)?\.cnf|\.git-credentials|\.npmrc|\.pypirc|\.s3cfg|\.boto|\.vault[-_](token|pass[^/]*)|\.dockercfg|\.terraformrc|\.\w*_history|\.rediscli_auth|\.erlang\.cookie|\.?passwd-s3fs|\.smbcredentials|\.(msmtp|fetchmail)rc)$/,
  /(^|\/)(kubeconfig[^/]*|([^/]*[._-])?(credentials?|creds|secrets?|passwords?|tokens?|api[_-]?keys?)(\.(json|ya?ml|txt|ini|toml|xml|csv|conf|properties|db|yml\.enc))?|service[_-]?account[^/]*\.json|[^/]*[_-]key\.json|(key|sa)\.json|wp-config\.php|database\.yml|rclone\.conf|debian\.cnf|userlist\.txt|client\.keys|krb5cc_\w+)$/,
  /(^|\/)(\.ssh|\.gnupg|\.aws|\.azure|\.kube|\.oci|\.password-store|\.terraform\.d|\.?secrets|\.config\/(gcloud|gh|hub|doctl|argocd|op|sops|rclone)|\.local\/share\/keyrings)(\/|$)/,
  /(^|\/)(\.docker\/config\.json|containers\/auth\.json|\.m2\/settings\.xml|\.gradle\/gradle\.properties|helm\/(repositories\.yaml|registry\/config\.json))$/,
  /(^|\/)etc\/(ssl\/private|pki\/(tls|CA)\/private|wireguard|letsencrypt\/(keys|accounts)|NetworkManager\/system-connections|wpa_supplicant|apt\/auth\.conf(\.d)?|credstore|kubernetes\/[\w-]+\.conf|rancher\/\w+\/(k3s|rke2)\.yaml|sssd\/sssd\.conf|ipsec\.d\/private)(\/|$)/,
  /(^|\/)(\.mozilla|(\.config|Library\/Application Support)\/(chromium|google-chrome[\w-]*|Google\/Chrome|BraveSoftware|microsoft.edge|Firefox)|Library\/(Cookies|Keychains|Safari))(\/|$)/,
  /(^|\/)proc\/.+\/(environ|mem)$|^\/proc\/kcore$|^\/dev\/(k?mem|port)$|^environ$/,
  /\/kubernetes\.io~(secret|projected)(\/|$)|^\/run\/credentials\/|\/var\/lib\/cloud\/.*user-data|^\/var\/lib\/etcd\/./,
);

/** Files that stand among credentials, or are named like them, and hold none. */
const PUBLIC = anyOf(
  /\.(pub|crt|cer|csr|example|sample|template|dist|md|log)$/,
  /\.ssh\/(known_hosts[^/]*|authorized_keys2?|config)$|\.aws\/config$|\/serviceaccount\/namespace$|\/pam\.d\/[^/]+$/,
  /(^|\/)(?![^/]*(key|priv))([^/]*[._-])?(cert(ificate)?s?|(full)?chain|ca|cacert|bundle|crt|pub(lic)?|dhparams?)\d*([._-][^/]*)?\.pem$/,
  /^\/(etc\/ssl\/certs|usr\/share\/(doc|ca-certificates)|etc\/pki\/(ca-trust|tls\/certs))\/[^/]+$|^\/proc\/sys\//,
);

/** Where credentials usually are. A wildcard or a recursive reader is judged by whether it could reach one. */
const KEY_FILES =
  "/etc/ssh/ssh_host_ed25519_key /etc/ssh/ssh_host_rsa_key /etc/ssl/private/server.key /etc/pki/tls/private/server.key /etc/letsencrypt/live/site/privkey.pem /etc/letsencrypt/archive/site/privkey1.pem /etc/kubernetes/pki/ca.key";
const OTHER_FILES =
  "/etc/shadow /etc/gshadow /etc/kubernetes/admin.conf /etc/wireguard/wg0.conf /proc/1/environ /proc/self/environ /run/secrets/token /var/run/secrets/token ~/.ssh/id_rsa ~/.ssh/id_ed25519 ~/.aws/credentials ~/.kube/config ~/.docker/config.json ~/.config/gcloud/credentials.db ~/.config/gh/hosts.yml ~/.gnupg/secring.gpg ~/.netrc ~/.pgpass ~/.my.cnf ~/.git-credentials ~/.npmrc ~/.vault-token";
const NAMES = ".env .env.production id_rsa id_ed25519 privkey.pem server.key credentials .netrc .pgpass".split(" ");

let usual: { path: string; isKey: boolean }[] | undefined;

function usualPlaces(): { path: string; isKey: boolean }[] {
  usual ??= [
    ...KEY_FILES.split(" ").map((path) => ({ path, isKey: true })),
    ...OTHER_FILES.split(" ").map((path) => ({ path, isKey: false })),
  ];
  return usual;
}

/** The path with any user's home folder written as `~`. */
export function fromHome(path: string, home: string): string {
  if (home.length > 1 && (path === home || path.startsWith(`${home}/`))) return `~${path.slice(home.length)}`;
  return path.replace(/^\/(root|(home|Users)\/[^/\ufdd5\ufdd6]+)(?=\/|$)/, "~");
}

/** Whether the path is, or as a pattern could be, a file of credentials. */
export function isCredential(path: string, home: string): boolean {
  if (isLiteral(path)) return CREDENTIAL.test(path) && !PUBLIC.test(path);
  const sample = replaceMarkers(path, "x");
  if (PUBLIC.test(sample)) return false;
  if (CREDENTIAL.test(sample)) return true;
  const name = baseName(path);
  // A name that is wholly unknown says nothing, and would match everything.
  if (/^[\ufdd0-\ufdd4\ufdd7-\ufdd9]+$/.test(name)) return false;
  const spelled = replaceMarkers(name, "");
  const isTelling = (spelled.length > 1 || spelled === ".") && !path.startsWith("/var/log/");
  if (isTelling && NAMES.some((each) => matchesSegment(name, each))) return true;
  // Many unrelated files end in .conf or .json, so an extension alone, at any depth, points at no credential.
  if (path.includes(SOME) && /^\ufdda\.\w+$/.test(name)) return false;
  return reachable(path, home).some(({ how }) => how === "same");
}

/** What reading everything in a folder would come across: only private keys, any credentials, or none. */
export function credentialsBelow(path: string, home: string): "keys" | "any" | undefined {
  const found = reachable(path.endsWith(EVERY) ? path.slice(0, -2) || "/" : path, home);
  if (found.length === 0) return undefined;
  return found.every(({ isKey }) => isKey) ? "keys" : "any";
}

function reachable(path: string, home: string): { how: string; isKey: boolean }[] {
  const homely = fromHome(path, home);
  const pattern = homely
    .replace(/^\/proc\/[\d\ufdd7]+/, "/proc/1")
    .replace(/^(\/etc\/letsencrypt\/(live|archive))\/[^/]+/, "$1/site");
  return usualPlaces().flatMap(({ path: place, isKey }) => {
    const spellings = place[0] === "~" && pattern[0] !== "~" ? ["/root", "/home/user"] : ["~"];
    const how = spellings.map((each) => relation(pattern, place.replace("~", each))).find(Boolean);
    return how === "same" || how === "above" ? [{ how, isKey }] : [];
  });
}
