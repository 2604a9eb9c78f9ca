import { read, readTree } from "../paths/read.ts";
import { write, writeInto } from "../paths/write.ts";
import type { Call } from "../program/call.ts";
import {
  contacts,
  critical,
  dryRun,
  endless,
  harmless,
  high,
  reads,
  secret,
  unknownVerb,
  when,
} from "../program/rules.ts";
import type { Family, Rule, Spec } from "../program/spec.ts";
import { brief, isLiteral, isUnknown, NAME, namesSecret, SETTINGS } from "../value.ts";
import { destinations } from "./files.ts";
import { switchesContext } from "./kubectl.ts";

const AWS_READS =
  /^((describe|list|get|batch-get|batch-describe|lookup|search|filter|head|simulate|validate|estimate|check|preview|view)(-|$)|(query|scan|wait|help|tail|start-query|start-live-tail|test-event-pattern|test-dns-answer|download-db-log-file-portion)$)/;
const AWS_SECRETS =
  /secret-value|password(?!-policy)|token|credentials(?!-report)|^assume-role|^create-(access-key|key-pair)|^decrypt$|data-key|^get-(api-keys?|login|instance-access|key-pair$|connections?$)|private-key|^describe-(user-pool-client|vpn-connections)$|presign|^export-cert/;
const AWS_SETTINGS =
  /^(get-function|list-functions|describe-task-definition|describe-launch-|describe-configuration-settings)/;
/** These look like reads, but write their answer to a file named by the last operand. */
const AWS_DOWNLOADS =
  /^(get-object(-torrent)?|get-job-output|get-export|get-sdk|get-media|get-clip|get-snapshot-block|get-package-version-asset|get-configuration|get-latest-configuration|get-thing-shadow)$/;
const BUCKET = /^(s3|gs):\/\//;

const bucketCopy: Rule = (call, operands) => {
  const [source = "", target = ""] = operands.filter((word, index) => index < 2 || BUCKET.test(word));
  const isTree = call.has("--recursive", "-r", "-R") || /sync/.test(call.verbs.at(-1) ?? "");
  if (!BUCKET.test(source)) readTree(call, source);
  else read(call, source.replace(BUCKET, "bucket/"));
  if (BUCKET.test(target) || !BUCKET.test(source) || call.has("--delete", "-d"))
    high("copies {}, over anything of the same name")(call, [source, "to", target]);
  else if (isTree) writeInto(call, target, "downloads files");
  else if (target !== "-") for (const [, path] of destinations(call, [source, target])) write(call, path);
};

const awsOperation: Rule = (call, [service = "", operation = "", ...rest]) => {
  const query = call.value("--query") ?? "";
  const name = `${service} ${operation}`;
  const decrypts =
    call.has("--with-decryption", "--include-value", "--include-values", "--debug") ||
    call.given.some((flag) => flag.name.length > 5 && "--with-decryption".startsWith(flag.name));
  if (!isLiteral(name)) unknownVerb(call, [name]);
  else if (name === "organizations close-account" || name === "organizations delete-organization")
    critical("runs {}, which ends a whole account")(call, [name]);
  else if (AWS_SECRETS.test(operation) && !operation.startsWith("list-"))
    secret("runs {}, which prints credentials")(call, [name]);
  else if (name === "eks update-kubeconfig") switchesContext(call, [name]);
  else if (call.isOn("--dry-run") && service === "ec2") dryRun(call, []);
  else if (operation !== "" && !AWS_READS.test(operation))
    high("runs {}, which can change things in AWS")(call, [name]);
  else if (
    decrypts ||
    /userdata/i.test(call.value("--attribute") ?? "") ||
    (AWS_SETTINGS.test(operation) && /environment/i.test(query))
  ) {
    secret("runs {} so that it prints credentials")(call, [name]);
  } else if (AWS_DOWNLOADS.test(operation)) {
    reads(call, call.values("--key"));
    write(call, rest.at(-1) ?? "");
  } else if (service === "ssm" && call.hasUnknownWords)
    call.note("high", "has a word that is known only when it runs, and could ask for decryption");
  if (call.has("--follow") || operation === "start-live-tail") call.neverEnds();
  reads(
    call,
    call.args.flatMap((word) => /fileb?:\/\/(.*)/s.exec(word)?.[1] ?? []),
  );
  call.prints(
    /(Id|Arn|Name)\]?$/.test(query) && call.value("--output") === "text"
      ? NAME
      : AWS_SETTINGS.test(operation)
        ? SETTINGS
        : call.output,
  );
};

function aws(): Spec {
  const s3 = (does: Rule): Spec => ({
    options: "--recursive --delete --exclude= --include= --acl= --sse? --storage-class= --quiet",
    instead: { "--dryrun": dryRun },
    does,
  });
  return {
    options: `--profile= --region= --output= --query= --color= --ca-bundle= --cli-read-timeout= --cli-connect-timeout= --cli-binary-format= --no-cli-pager --no-paginate
      --no-verify-ssl --no-sign-request --debug --dry-run --attribute= --key= --bucket= --instance-ids=`,
    flags: { "--endpoint-url=": contacts("https") },
    verbs: {
      s3: {
        verbs: {
          "ls help": harmless,
          "cp sync": s3(bucketCopy),
          "rm mv": s3(high("deletes or moves {}")),
          rb: high("deletes the bucket {}"),
          presign: secret("makes a link that opens {} to anyone"),
        },
      },
      configure: {
        verbs: {
          "list list-profiles": harmless,
          get: when((_, [key = ""]) => namesSecret(key) || isUnknown(key), secret("prints {}"), harmless),
          "export-credentials": secret("prints the credentials"),
        },
      },
    },
    otherwise: (call, operands) => {
      const before = call.args.slice(0, call.args.indexOf(operands[1] ?? ""));
      if (call.given.some(({ name, flag }) => !flag && before.includes(name))) unknownVerb(call, operands);
      else awsOperation(call, operands);
    },
    does: harmless,
    guarded: false,
  };
}

const READ_VERB =
  /^(list|describe|show|read|get|tail|ls|info|version|status|search|query|exists|wait|check|du|(list|show|get|describe|search|check)-[\w-]+)$/;
const CHANGE_VERB =
  /^(create|delete|update|set|unset|add|remove|start|stop|restart|reset|resize|deploy|ssh|scp|import|export|patch|apply|submit|execute|invoke|call|enable|disable|cancel|deallocate|purge|rm|cp|mv|rsync|login|logout|revoke|activate|install|upgrade|scale|restore|failover|promote|rollback|suspend|resume|move|copy|clone|publish|pull|ack|write|destroy|undelete|connect|attach|detach|upload|download|sync|exec|swap|renew|rotate|regenerate|redeploy|reimage|up|down|rest|drain|migrate|abandon|recreate|pause|send|trigger|sign|encrypt|assign|configure|init)(-|$)/;
const CLOUD_SECRETS =
  /\bversions access\b|print-\w*-?token|access-token|(get|list)-(\w+-)*(credentials?|keys|secrets|publishing-\w+|key-string)|\bsecret (show|download)|\b(keys?|credential|appsettings|connection-string|admin-key) (list|show)\b|show-connection-string|generate-sas|config-helper|decrypt/;

/** gcloud and az put their verb after any number of groups, so the first word that is a verb decides. */
const groupedCommand: Rule = (call: Call, operands) => {
  const firstStray = call.args.findIndex((word) =>
    call.given.some(({ name, flag, values }) => !flag && values.length === 0 && name === word),
  );
  const sure = firstStray < 0 ? operands : operands.filter((word) => call.args.indexOf(word) < firstStray);
  const at = sure.findIndex((word) => READ_VERB.test(word) || CHANGE_VERB.test(word) || !isLiteral(word));
  const name = sure.slice(0, at < 0 ? 5 : at + 1).join(" ");
  // In gcloud a name can follow an unknown verb, so a read verb must come straight after a group.
  const afterGroup =
    at <= 0 ||
    call.name === "az" ||
    /(s|config|auth|logging|storage|info|app|policy|quota|billing|asset|metadata|health)$/.test(sure[at - 1] ?? "");
  if (/^(container clusters|aks) get-credentials/.test(name)) switchesContext(call, [name]);
  else if (CLOUD_SECRETS.test(name) && !/^(kms|iam|keyvault key) /.test(name.replace(/.*decrypt/, "")))
    secret("runs {}, which prints credentials")(call, [name]);
  else if (!READ_VERB.test(sure[at] ?? "") || !afterGroup)
    high("runs {}, which can change things in the cloud")(call, [call.name, name]);
  else if (sure[at] === "tail" || call.has("--follow")) endless(call, []);
  const script = call.value("--command", "--scripts");
  if (script !== undefined) call.runScript(script, { elsewhere: true });
  if (call.has("--log-http", "--debug", "--flags-file"))
    call.reveals(`logs its requests, or takes flags from a file (${brief(name)})`);
};

export const cloud: Family = {
  aws,
  "gcloud az doctl": () => ({
    style: "exact",
    options: `--project= --account= --configuration= --format= --filter= --zone= --region= --verbosity= --quiet -q --limit= --subscription= -o= --output= --query=
      -g= -n= --resource-group= --name= --only-show-errors --command= --scripts=`,
    does: groupedCommand,
  }),
  gsutil: () => ({
    options: "-m -q -u=",
    local: true,
    verbs: {
      "ls du stat version hash": harmless,
      cat: (call, paths) =>
        reads(
          call,
          paths.map((path) => path.replace(BUCKET, "bucket/")),
        ),
      "cp rsync": bucketCopy,
      "rm rb mv": high("deletes or moves {}"),
      "iam acl lifecycle versioning cors": { verbs: { get: harmless } },
    },
  }),
  bq: () => ({
    style: "single",
    options: "-project_id= -format= -location=",
    verbs: { "ls show head version": harmless },
  }),
};
