import { Finding } from "../finding.ts";
import type { Frame } from "../frame.ts";
import { obey } from "../paths/write.ts";
import { brief, isNumeric } from "../value.ts";

export const SYSTEM_FOLDER =
  /^\/((usr\/(local\/)?)?s?bin|snap\/bin|opt\/homebrew\/bin|usr\/lib\/postgresql\/\d+\/bin|usr\/pgsql-\d+\/bin|opt\/kafka\/bin)$/;

/** Variables that a program may be given: they choose a language, a format, a target or a login, and run nothing. */
const HARMLESS = new RegExp(
  `^(${[
    "LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|COLUMNS|LINES|NO_COLOR|FORCE_COLOR|CLICOLOR(_FORCE)?|GREP_COLORS?|LS_COLORS|TIME_STYLE|TIMEFORMAT",
    "BLOCK_?SIZE|QUOTING_STYLE|S_TIME_FORMAT|S_COLORS|PS_FORMAT|MANWIDTH|IFS|CI|DEBUG|VERBOSE|DEBIAN_FRONTEND|NO_PROXY|CUDA_VISIBLE_DEVICES",
    "SYSTEMD_(COLORS|LOG_LEVEL|URLIFY)|AWS_(DEFAULT_)?(PROFILE|REGION|OUTPUT)|AWS_(MAX_ATTEMPTS|RETRY_MODE|EC2_METADATA_DISABLED)",
    "AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN)|CLOUDSDK_(CORE_PROJECT|COMPUTE_\\w+|ACTIVE_CONFIG_NAME)|AZURE_CORE_OUTPUT",
    "PG(HOST|PORT|USER|DATABASE|PASSWORD|SSLMODE|CONNECT_TIMEOUT|APPNAME|TZ|SERVICE)|MYSQL_(PWD|HOST|TCP_PORT)|REDISCLI_AUTH",
    "ETCDCTL_(API|ENDPOINTS|CACERT|CERT|KEY)|TF_(LOG|IN_AUTOMATION|INPUT|WORKSPACE|VAR_\\w+)|CHECKPOINT_DISABLE|HELM_(NAMESPACE|KUBECONTEXT)",
    "DOCKER_(BUILDKIT|CONTEXT|API_VERSION)|COMPOSE_PROJECT_NAME|GH_REPO|GIT_(TERMINAL_PROMPT|OPTIONAL_LOCKS|(AUTHOR|COMMITTER)_\\w+)",
    "(VAULT|NOMAD)_NAMESPACE|NS|NAMESPACE|POD|NODE|APP|SVC|SERVICE|UNIT|HOST|PORT|PID|DIR|FILE|LOG|NAME|REGION|CLUSTER|CTX|SINCE|URL|[A-Z]",
    "(?!.*_proxy$|npm_|ld_)[a-z][a-z\\d_]*",
  ].join("|")})$`,
);
/** Variables that the shell reads, or that are usually exported already, so that a plain assignment takes effect. */
const POTENT =
  /^(PATH|HOME|PWD|ENV|SHELL|CDPATH|GLOBIGNORE|EXECIGNORE|PS[0-4]|PROMPT_COMMAND|POSIXLY_CORRECT|EDITOR|VISUAL|BROWSER|TMPDIR|HISTFILE|KUBECONFIG|SHELLOPTS)$|^(BASH|LD_|DYLD_|GIT_|SSH_|SUDO_|XDG_|LESS|PYTHON|PERL|RUBY|NODE_(OPTIONS|PATH)|JAVA_|DOCKER_(HOST|CONFIG)|OPSBELT_|TF_CLI|AWS_(CONFIG|ENDPOINT|SHARED))|PAGER$|_(PROXY|proxy)$/;

interface Assignment {
  name: string;
  value: string;
  text: string;
  exported: boolean;
}

export function assign(frame: Frame, assignment: Assignment): void {
  checkAssignment(frame, assignment);
  frame.scope.set(assignment.name, assignment.value);
  if (assignment.exported) frame.scope.export(assignment.name);
}

export function checkAssignment(frame: Frame, { name, value, text, exported }: Assignment): void {
  const finding = new Finding(frame, text);
  if (/^(KUBECONFIG|HELM_KUBE\w+|HOME)$/.test(name)) frame.report.contextMoved = true;
  if (!/^[A-Za-z_]\w*$/.test(name)) finding.note("high", "sets a variable whose name could hide a command");
  else if (name === "KUBECONFIG") for (const path of value.split(":")) obey(finding, path);
  else if (/^OPSBELT_(CONFIG|MODE)$/.test(name)) finding.note("critical", "gives opsbelt another policy");
  else if (!isHarmless(name, value, exported)) {
    finding.note("high", `sets ${brief(name)}, which can change what programs run or where they connect`);
  }
  finding.submit();
}

function isHarmless(name: string, value: string, exported: boolean): boolean {
  // bash evaluates what these are given as arithmetic, which can run commands.
  if (/^(S?RANDOM|OPTIND|SECONDS|HISTCMD|LINENO)$/.test(name)) return isNumeric(value);
  if (name.endsWith("PAGER")) return /^(cat|less|more|)$/.test(value);
  if (name === "PATH") return value.split(":").every((folder) => SYSTEM_FOLDER.test(folder));
  if (name === "PGOPTIONS") return /^(-c ?(\w+_timeout=\w+|default_transaction_read_only=on) ?)+$/.test(value);
  if (name === "DOCKER_HOST") return /^unix:\/\/\/(var\/)?run\/[\w/.\ufdd7-]+$/.test(value);
  if (name === "TMPDIR") return /^\/(var\/)?tmp\/?$/.test(value);
  return HARMLESS.test(name) || (!exported && !POTENT.test(name));
}
