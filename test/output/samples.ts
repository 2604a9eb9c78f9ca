import { join } from "node:path";
import { Capture } from "../../src/output/capture.ts";
import { Redactor } from "../../src/output/redact/redactor.ts";
import { OutputStore } from "../../src/output/store/store.ts";

const base64 = (text) => Buffer.from(text).toString("base64");
const armour = (word) => `-----${word} OPENSSH ${"PRIVATE"} KEY-----`;

/** Ways in which a secret shows up. Each takes 40 letters and digits, and none of them may survive. */
export const HIDING_PLACES = {
  "an environment variable": (s) => `DB_PASSWORD=${s}`,
  "a variable with spaces": (s) => `DB_PASSWORD=correct horse ${s}`,
  "a variable with punctuation": (s) => `SMTP_PASS=a;b&c,d)${s}`,
  "a variable with a suffix": (s) => `export SECRET_KEY_BASE="${s}"`,
  "an unknown vendor's key": (s) => `STRIPE_KEY=x9Y2z${s}`,
  "an AWS profile": (s) => `aws_secret_access_key = ${s}`,
  "a quoted value over two lines": (s) => `API_TOKEN="first\n${s}"`,
  "a log field": (s) => `level=info user=bob password=${s} ok=true`,
  "a sentence": (s) => `connecting with password: ${s}`,
  "a query": (s) => `GET /v1?access_token=${s}&page=2 HTTP/1.1`,
  "a signed URL": (s) => `https://b.example/o?X-Amz-Signature=${"9f".repeat(32)}&X-Amz-Security-Token=${s}`,
  "a connection string": (s) => `Server=db;User Id=sa;Password=${s};Encrypt=true`,
  "a URL": (s) => `postgres://app:${s}@db.internal:5432/shop`,
  "a URL with no user": (s) => `redis://:${s}@cache:6379/0`,
  "a URL with @ and / in the password": (s) => `amqp://app:p@/${s}@queue/vhost`,
  "a URL whose user is the token": (s) => `https://x9Y2z${s}@git.example/repo.git`,
  "a Go DSN": (s) => `app:${s}@tcp(db:3306)/shop`,
  JSON: (s) => `{"user":"bob","apiKey":"a\\"b ${s}","n":1}`,
  "JSON inside JSON": (s) => JSON.stringify({ log: JSON.stringify({ client_secret: s }) }),
  "a Python dict": (s) => `{'password': '${s}'}`,
  YAML: (s) => `db:\n  password: two words ${s} # rotated`,
  "a YAML block": (s) => `privateKey: |\n  first: line\n\n  ${s}\nnext: 1`,
  "a YAML value on the next line": (s) => `token:\n  ${s}`,
  "a pod's environment": (s) => `- name: DB_PASSWORD\n  value: ${s}`,
  "a pod's environment in JSON": (s) => `{\n  "name": "API_TOKEN",\n  "value": "${s}"\n}`,
  "a pod's environment on one line": (s) => `[{"name":"API_TOKEN","value":"${s}"}]`,
  "kubectl describe": (s) => `    Environment:\n      DB_PASSWORD:  ${s}`,
  "docker inspect": (s) => `"Env": ["PATH=/bin", "MYSQL_ROOT_PASSWORD=${s}"]`,
  XML: (s) => `<password>${s}</password>`,
  "a diff": (s) => `-  password: old\n+  password: ${s}`,
  "grep's output": (s) => `app.ini:12:password = ${s}`,
  "a Terraform plan": (s) => `  ~ master_password = "old" -> "${s}"`,
  "a bearer header": (s) => `> Authorization: Bearer ${s}`,
  "a basic header": (s) => `curl -H 'Authorization: Basic ${s}' https://example.com`,
  "a key header": (s) => `curl -H "X-Api-Key: ${s}" https://example.com`,
  "a cookie": (s) => `Set-Cookie: a=1; session=${s}; HttpOnly`,
  "a flag": (s) => `tool --password ${s} --verbose`,
  "a flag with =": (s) => `java -Dspring.datasource.password=${s} -jar app.jar`,
  mysql: (s) => `mysql -u root -p${s} shop`,
  sshpass: (s) => `sshpass -p '${s}' ssh web1`,
  "curl -u": (s) => `curl -s -u admin:${s} https://example.com`,
  "redis-cli": (s) => `redis-cli -h cache -a ${s} ping`,
  "docker login": (s) => `docker login -u ci -p ${s} registry.example`,
  "redis.conf": (s) => `requirepass ${s}`,
  netrc: (s) => `machine example.com login bob password ${s}`,
  SQL: (s) => `ALTER USER app WITH PASSWORD '${s}';`,
  "a shadow file": (s) => `root:$6$salt$${s}:19000:0:::`,
  "an AWS key file": (s) => `${"AKIA"}IOSFODNN7EXAMPLE,${s}`,
  Chinese: (s) => `数据库密码：${s}，请保管`,
  "a JWT": (s) => `got eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.${s} back`,
  "a GitHub token": (s) => `using ${"ghp"}_${s}`,
  "a Slack token": (s) => `${"xoxb"}-1234-${s}`,
  "an Anthropic key": (s) => `${"sk"}-ant-api03-${s}`,
  "a private key": (s) => `${armour("BEGIN")}\n${s}${s}\n${s}==\n${armour("END")}`,
  "a private key in a log": (s) => [armour("BEGIN"), s, armour("END")].map((line) => `app[1]: ${line}`).join("\n"),
  "a private key in JSON": (s) => JSON.stringify({ pem: `${armour("BEGIN")}\n${s}\n${armour("END")}\n` }),
  "a Secret, kind first": (s) => `kind: Secret\nmetadata:\n  name: db\ndata:\n  url: ${s}!\n---`,
  "a Secret's stringData": (s) => `stringData:\n  config: |\n    ${s}\n---`,
};

/** The same, where the secret is in base64. */
export const ENCODED_PLACES = {
  "a Secret as kubectl prints it": (s) => `apiVersion: v1\ndata:\n  url: ${base64(s)}\nkind: Secret`,
  "a Secret in JSON": (s) => JSON.stringify({ data: { url: base64(s) }, kind: "Secret" }, null, 4),
  "a Secret on one line": (s) => JSON.stringify({ data: { a: "", url: base64(s) }, kind: "Secret" }),
  "a Secret in an annotation": (s) => JSON.stringify({ applied: JSON.stringify({ data: { url: base64(s) } }) }),
  "a registry login": (s) => `{"auths":{"r.example":{"auth":"${base64(s)}"}}}`,
};

export const HARMLESS = [
  "/var/lib/kubelet/pods/0b6f3c2e-8a51-4c1d-9f0e-2d7b5a9c4e11/volumes/kubernetes.io~secret/default-token-x7k2p",
  "image: registry.example:5000/app@sha256:9b2a6f1c0d4e8b7a5c3f2e1d0a9b8c7d6e5f4a3b2c1d0e9f8a7b6c5d4e3f2a1b",
  "commit 3f786850e387550fdab836ed7e6dc881de23001b",
  "key: 0b6f3c2e-8a51-4c1d-9f0e-2d7b5a9c4e11",
  "- key: node.kubernetes.io/not-ready",
  "Failed password for invalid user admin from 203.0.113.9 port 22 ssh2",
  "Accepted publickey for ops: RSA SHA256:Zm9vYmFyYmF6cXV4MTIzNDU2Nzg5MGFiY2RlZmdoaWo",
  "cat: /etc/passwd: Permission denied",
  "passwd: password updated successfully",
  "error: cannot refresh token: connection refused",
  'Error from server (NotFound): secrets "db" not found',
  "PasswordAuthentication no",
  "ops ALL=(ALL) NOPASSWD: ALL",
  "PWD=/home/ops",
  'syncing key="default/api-7d9f8c6b54-x7k2p"',
  '"Key": "logs/2026/E2Xk9pL2mQ7vR4.gz"',
  'password = os.getenv("DB_PASSWORD")',
  "const token = randomBytes(12);",
  "password_file: /run/secrets/db",
  "token_env: PROM_TOKEN",
  "secretName: web-tls",
  "secret:\n  secretName: web-tls\n  defaultMode: 420",
  "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password\n      name: db",
  "automountServiceAccountToken: false",
  "password: ${DB_PASSWORD}",
  "password: {{ .Values.password }}",
  "  + password = (sensitive value)",
  '"NextToken": "AbCdEf1234GhIjKl5678"',
  "max_tokens=4096 input_tokens: 120",
  "--- PASS: TestLogin (0.01s)",
  "proxy_pass http://backend:8080;",
  "arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db-AbCdEf",
  "https://example.com:8443/users/bob@example.com",
  "ssh://git@git.example:22/repo.git",
  "mysql -h db -P 3306 -p shop",
  'grep "password=" app.log | head',
  'data:\n  mode: prod\n  level: info\n  replicas: "3"\nkind: ConfigMap',
  "task-1234567890abcdefghijklmnop disk-0123456789abcdefghijklmn",
  "the old value was [REDACTED]",
];

/** A capture with a store of its own. */
export function captureIn(folder, options = {}, limits = {}) {
  const store = new OutputStore(join(folder, "outputs"), limits);
  const redactor = new Redactor();
  return { store, redactor, capture: new Capture(redactor, store, { owner: "me", ...options }) };
}
