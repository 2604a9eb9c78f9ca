import { isSecretValue, looksGenerated } from "./names.ts";
import { matchAt, patternRule, type Rule } from "./rule.ts";

/** Vendors' tokens: the words that announce one, and its form. */
const VENDOR_TOKENS: [triggers: string, form: RegExp][] = [
  ["akia asia", /A[KS]IA[A-Z\d]{16}\b/],
  ["ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", /gh[pousr]_[A-Za-z\d]{20,}|github_pat_\w{20,}/],
  ["glpat- glrt- gldt- glptt- glcbt- glsa_ glc_", /gl(?:[a-z]+-[\w.-]{20,}|sa_\w{20,}|c_[\w+/=]{20,})/],
  ["xox xapp-", /(?:xox[a-z]|xapp)-[\w-]{10,}/],
  ["sk-", /sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|[A-Za-z\d]{20,})/],
  ["sk_live_ sk_test_ rk_live_ rk_test_ whsec_", /(?:[sr]k_[a-z]+|whsec)_[A-Za-z\d]{16,}/],
  ["aiza ya29. gocspx-", /AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}/],
  ["npm_ hf_ gsk_ xai- lin_api_ pypi-", /(?:npm_|hf_|gsk_|xai-|lin_api_)[A-Za-z\d]{30,}|pypi-AgE[\w-]{30,}/],
  ["hvs. hvb. hvr.", /hv[sbr]\.[\w-]{20,}/],
  ["dckr_pat_ tskey- sntrys_ sntryu_ atatt", /(?:dckr_pat_|tskey-|sntry[su]_|ATATT)[\w=+/-]{20,}/],
  ["dop_v1_ doo_v1_ shpat_ shpss_ dapi", /(?:do[op]_v1_|shp[a-z]{2}_|dapi)[\da-f]{32,}/],
  ["sg.", /SG\.[\w-]{16,}\.[\w-]{16,}/],
  ["nrak- nrii- age-secret-key-", /(?:NRAK|NRII|AGE-SECRET-KEY)-[\w-]{20,}/],
  ["obc_", /obc_[\da-f]{48}/],
  ["k8s-aws-v1.", /k8s-aws-v1\.[\w-]{20,}/],
  // A header ends before the next one starts, or a run of them would be read once for each.
  ["eyj", /eyJ(?:(?![-_]eyJ)[\w-]){8,8000}\.[\w-]{2,}\.[\w.-]*/],
];

/** A token starts a word, or follows an escape such as `\n` or `%20`. */
const WORD_START = String.raw`(?:(?<![A-Za-z\d])|(?<=\\[nrt]|%[\dA-F]{2}|\[[\d;]{0,12}m))`;

/** A PEM key in base64, as in a kubeconfig. A certificate starts alike. */
const encodedKeyRule: Rule = {
  triggers: ["ls0tls1crudjt"],
  inspect({ text, at, mark }) {
    if (!Buffer.from(matchAt(/[A-Za-z\d+/]{0,80}/y, text, at)?.[0] ?? "", "base64").includes("PRIVATE KEY")) return;
    mark(at, at + (matchAt(/[A-Za-z\d+/=]+/y, text, at)?.[0].length ?? 0));
  },
};

export function tokenRules(): Rule[] {
  return [
    ...VENDOR_TOKENS.map(([triggers, form]) =>
      patternRule(triggers, new RegExp(`${WORD_START}(?:${form.source})`, "y")),
    ),
    patternRule("akia asia", /A[KS]IA[A-Z\d]{16}[,: \t]{1,4}([A-Za-z\d+/]{40})(?![\w+/])/y),
    patternRule("密码: 密码： 密码=", /密码. *([!-~]+)/y, isSecretValue),
    patternRule(".atlasv1.", /\.atlasv1\.([\w-]{30,})/y),
    patternRule("hooks.slack.com", /hooks\.slack\.com\/[a-z]+\/([\w/-]{20,})/y),
    patternRule("/api/webhooks/", /\/api\/webhooks\/\d+\/([\w-]{30,})/y),
    patternRule("telegram.org/bot", /telegram\.org\/bot\d+:([\w-]{30,})/y),
    encodedKeyRule,
    patternRule("$1$ $5$ $6$ $y$ $2a$ $2b$ $2y$ $apr1$ $argon2", /\$\w+\$([\w./$=,+]{20,})/y),
    patternRule("bearer", /bearer(?: +|%20)([\w.~+/=-]{8,})/iy, (token) =>
      /\d|[a-z][A-Z].*[A-Z]/.test(token.slice(0, 99)),
    ),
    patternRule(
      "://",
      /:\/\/[^\s:/"'<>[]{0,200}:(?!\d{1,5}[/?,])([^\s"<>]{1,300}?)(?=@[\w.[\]:%,-]+(?:[^\w.[\]:%,@!$*+=^~-]|$))/y,
      isSecretValue,
    ),
    // A database's address has no @ of its own before the query, so the last one ends the password.
    patternRule("://", /(?<!https?):\/\/[\w.-]{0,200}:(?!\d{1,5}[/?,])([^\s"'<>?,@]{0,99}@[^\s"'<>?,]{1,99})(?=@\w)/y),
    patternRule("://", /:\/\/([\w-]{16,200})(?=:?@)/y, looksGenerated),
  ];
}
