import { read } from "../paths/read.ts";
import { baseName } from "../paths/resolve.ts";
import { write } from "../paths/write.ts";
import type { Call } from "../program/call.ts";
import { appends, harmless, high, login, reads, writes } from "../program/rules.ts";
import type { Family, Rule } from "../program/spec.ts";
import { contact, gradeRequest } from "../request.ts";
import { expandBraces, markBraces } from "../shell/braces.ts";
import { brief, isLiteral, UNKNOWN, WORDS } from "../value.ts";

const BODIES = ["-d", "--data", "--data-raw", "--data-binary", "--data-ascii", "--data-urlencode", "--json"];
const UPLOADS = ["-F", "--form", "--form-string", "-T", "--upload-file"];
/** Searches that take their query in the body of a request. */
const SEARCH = /(?<!\/_\w+)\/(_search|_count|_cluster\/allocation\/explain|api\/v1\/(query|query_range|series))$/;

function sendsFile(call: Call, file: string): void {
  read(call, file);
  call.note("high", `sends the content of ${file === "-" ? "its input" : brief(file)}`);
}

/** Sends the request somewhere other than its URL says. */
const reroutes: Rule = (call, [route = ""]) => {
  const address = route
    .replace(/^\w+:\/\//, "")
    .replace(call.has("--resolve", "--connect-to") ? /^[^:]*:\d*:/ : /^$/, "");
  const kinds = address.split(",").map((each) => contact(call, each, "http"));
  if (kinds.some((kind) => kind === undefined || kind === "metadata"))
    call.reveals(`sends the request to ${brief(address)}, which may be the cloud metadata service`);
};

function download(call: Call, path: string): void {
  if (path !== "-") write(call, path);
}

function nameIn(url: string): string {
  return baseName(url.replace(/[?#].*/s, "").replace(/^\w+:\/\/[^/]*/, "")) || "index.html";
}

const curl: Rule = (call, operands) => {
  const bodies = call.values(...BODIES);
  const headers = call.values("-H", "--header");
  const data = [
    ...bodies,
    ...call.values(
      "-A",
      "--user-agent",
      "-e",
      "--referer",
      "-b",
      "--cookie",
      "-u",
      "--user",
      "--url-query",
      "--oauth2-bearer",
    ),
  ];
  const sent = [...bodies, ...headers, ...call.values(...UPLOADS, "--url-query", "-w", "--write-out")];
  for (const text of sent) {
    const file = /^(?:[\w-]*|[^=]*=)[@<]([^;]+)/.exec(text)?.[1];
    if (file !== undefined && (!/^[^@]*=/.test(text) || call.has("-F", "--form"))) sendsFile(call, file);
    if (text.includes("%output{")) call.note("high", "writes to a file named in its format");
  }
  for (const file of call.values("-T", "--upload-file")) sendsFile(call, file);
  const implied = call.has(...UPLOADS) || (bodies.length > 0 && !call.isOn("-G", "--get")) ? "POST" : "GET";
  const methods = call.values("-X", "--request");
  const given = [...operands, ...call.values("--url")];
  const urls = call.has("-g", "--globoff")
    ? given
    : given.flatMap((url) =>
        expandBraces(markBraces(url.replaceAll("\\", "\\\\")).replace(/\ufde0([^\ufde1\ufde2]*)\ufde2/g, "$1")),
      );
  for (const url of urls) {
    const method = methods.find((each) => !/^(GET|HEAD|OPTIONS)$/.test(each)) ?? implied;
    const isSearch =
      method === "POST" && SEARCH.test(url.replace(/[?#].*/s, "")) && !call.has(...UPLOADS) && bodies.every(isLiteral);
    gradeRequest(call, { method: isSearch ? "GET" : method, url, headers, data });
    if (/^(\w+:\/\/)?[^/]*\[\w+-\w+/.test(url)) call.note("high", "sends requests to a range of hosts");
    if (call.has("-O", "--remote-name"))
      download(call, `${call.value("--output-dir") ?? "."}/${call.has("-J") ? UNKNOWN : nameIn(url)}`);
  }
  for (const path of call.values("-o", "--output"))
    download(call, call.has("--output-dir") ? `${call.value("--output-dir")}/${path}` : path);
  if (call.args.some((word) => word.includes(WORDS)))
    call.note("high", "has words that are known only when it runs, and could be options");
  // A credential may go to a private service. On its way to a public one it is local data, which is high.
  if (!call.has("-v", "--verbose")) login(call, [...headers, ...call.values("-u", "--user", "--oauth2-bearer")]);
};

const wget: Rule = (call, urls) => {
  const method = call.value("--method") ?? (call.has("--post-data", "--post-file", "--body-data") ? "POST" : "GET");
  for (const url of urls) {
    gradeRequest(call, {
      method,
      url,
      headers: call.values("--header"),
      data: call.values("-U", "--user-agent", "--user", "--password", "--http-user", "--http-password"),
    });
    const named = call.value("-O", "--output-document");
    // Left to name the file itself, wget adds a number rather than overwrite.
    if (named !== undefined) download(call, named);
    else if (!call.isOn("--spider"))
      write(
        call,
        `${call.value("-P", "--directory-prefix") ?? "."}/${nameIn(url)}`,
        call.has("-N", "-c") ? "replace" : "create",
      );
  }
};

const httpie: Rule = (call, operands) => {
  const hasMethod = /^[A-Z]+$/i.test(operands[0] ?? "") && operands.length > 1;
  const [url = "", ...items] = operands.slice(hasMethod ? 1 : 0);
  const hasBody = call.stdin !== undefined || items.some((item) => !/^[\w-]+(==|:(?![=@]))/.test(item));
  gradeRequest(call, {
    method: hasMethod ? (operands[0] ?? "") : hasBody ? "POST" : "GET",
    url: url.replace(/^:/, "localhost:"),
    headers: items,
    data: [],
  });
  if (hasBody) call.note("high", "sends a body");
};

export const web: Family = {
  curl: () => ({
    options: `-s -S -f -L -k -i -I -v -G -g -4 -6 -N -O -J -q -R -0 -# -m= -w= -H= -X= -A= -e= -u= -r= -o= -E= -C= -Y= -y= --silent --show-error --fail --fail-with-body --fail-early
      --location --insecure --include --head --verbose --get --globoff --ipv4 --ipv6 --no-buffer --compressed --http1.0 --http1.1 --http2 --http2-prior-knowledge --http3
      --tlsv1.2 --tlsv1.3 --tlsv1.1 --tlsv1 --tls-max= --ciphers= --max-time= --connect-timeout= --retry= --retry-delay= --retry-max-time= --retry-connrefused --retry-all-errors
      --max-redirs= --write-out= --header= --request= --user-agent= --referer= --user= --range= --output= --output-dir= --create-dirs --remote-name --url= --url-query=
      --cacert= --capath= --cert= --key= --noproxy= --no-progress-meter --progress-bar --no-keepalive --path-as-is --limit-rate= --interface= --unix-socket= --proto= --basic
      --tcp-nodelay --tcp-fastopen --no-alpn --no-npn --ssl-no-revoke --no-sessionid --keepalive-time= --raw --tr-encoding --http0.9 --cert-type= --key-type= --cert-status
      --pinnedpubkey= --curves= --speed-limit= --speed-time= --local-port= --ignore-content-length --disable --parallel -Z -V --show-headers --ntlm --negotiate --anyauth
      --digest --oauth2-bearer= --trace-time --max-filesize= ${[...BODIES, ...UPLOADS].join("= ")}=`,
    flags: {
      "-D= -c= --dump-header= --cookie-jar= --trace= --trace-ascii= --stderr=": writes,
      "-b= --cookie=": (call, [cookie = ""]) => (cookie.includes("=") ? harmless : reads)(call, [cookie]),
      "-x= --proxy= --resolve= --connect-to=": reroutes,
      "-K= --config=": high("takes more options from {}"),
    },
    closed: true,
    guarded: false,
    does: curl,
  }),
  wget: () => ({
    options: `-q -S -v -n= -4 -6 -c -N -O= -P= -T= -t= -U= --quiet --server-response --spider --no-verbose --no-check-certificate --timeout= --tries= --header= --method= --post-data=
      --body-data= --output-document= --directory-prefix= --user-agent= --user= --password= --max-redirect= --no-proxy --connect-timeout= --ca-certificate= --no-cache --no-cookies --compression= --dns-timeout= --read-timeout= --wait= --waitretry= --retry-connrefused --limit-rate= --progress=
      --inet4-only --inet6-only --save-headers --no-clobber --http-user= --http-password= --certificate= --private-key= --secure-protocol= -d --debug --verbose --content-on-error --show-progress`,
    flags: {
      "--post-file= --body-file= -i= --input-file=": (call, [file = ""]) => sendsFile(call, file),
      "-o= --output-file=": writes,
      "-a= --append-output=": appends,
    },
    closed: true,
    does: wget,
  }),
  "http https xh": () => ({
    options: "-h -b -v -F -I -p= --headers --body --follow --check-status --ignore-stdin --print= --timeout= --verify=",
    closed: true,
    does: httpie,
  }),
};
