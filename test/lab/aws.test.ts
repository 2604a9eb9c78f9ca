import { beforeAll, expect, test } from "vitest";
import { person } from "../devops/support.ts";
import { approve, sandbox } from "../support/sandbox.ts";
import { startAws } from "./components/aws.ts";

let cloud: Awaited<ReturnType<typeof startAws>>;
beforeAll(async () => {
  cloud = await startAws();
  return cloud.stop;
});

test("reads run, changes ask, and a service's error comes back", async () => {
  const runtime = await sandbox({ env: cloud.env }).runtime();
  const aws = (command, options = {}) => runtime.call("aws", { command }, options);
  await cloud.aws("s3", "mb", "s3://reports");
  expect(await aws("s3api list-buckets --query 'Buckets[].Name' --output text")).toMatchObject({
    risk: "safe",
    text: "reports\n[exit_code=0]",
  });
  expect((await aws("s3 rb s3://reports")).status).toBe("pending");
  expect((await aws("s3 rb s3://reports", approve)).status).toBe("ok");
  expect(await aws("s3 ls s3://reports")).toMatchObject({
    status: "failed",
    text: expect.stringContaining("NoSuchBucket"),
  });
});

test("a secret's value is masked", async () => {
  await cloud.aws("secretsmanager", "create-secret", "--name", "db", "--secret-string", "turquoise");
  const runtime = await sandbox({ env: cloud.env }).runtime();
  const command = "secretsmanager get-secret-value --secret-id db --query SecretString --output text";
  const result = await runtime.call("aws", { command }, approve);
  expect(result).toMatchObject({ status: "ok", risk: "high" });
  expect(JSON.stringify(result)).not.toContain("turquoise");
});

test("the profile that is shown is the one whose keys are used", async () => {
  const keys = {};
  for (const user of ["default", "ops", "audit", "loose"]) {
    await cloud.aws("iam", "create-user", "--user-name", user);
    keys[user] = JSON.parse(await cloud.aws("iam", "create-access-key", "--user-name", user)).AccessKey;
  }
  const profiles = ["default", "ops", "audit"].map(
    (name) => `[${name}]\naws_access_key_id = ${keys[name].AccessKeyId}\naws_secret_access_key = x\n`,
  );
  const { AWS_ACCESS_KEY_ID: _id, AWS_SECRET_ACCESS_KEY, ...keyless } = cloud.env;
  const loose = { AWS_ACCESS_KEY_ID: keys.loose.AccessKeyId, AWS_SECRET_ACCESS_KEY };
  for (const [env, flag, shown, user = shown] of [
    [{}, "", "default"],
    [{ AWS_PROFILE: "ops", AWS_DEFAULT_PROFILE: "audit" }, "", "ops"],
    [{ AWS_PROFILE: "ops", ...loose }, "", "(credentials from the environment)", "loose"],
    [loose, " --profile audit", "audit"],
  ]) {
    const box = sandbox({ env: { ...keyless, ...env } });
    box.env.AWS_SHARED_CREDENTIALS_FILE = box.write("profiles", profiles.join(""));
    const seen = person();
    const { text } = await (await box.runtime()).call("aws", { command: `sts get-caller-identity${flag}` }, seen);
    expect(seen.graded.target.profile).toBe(shown);
    expect(text).toContain(`:user/${user}"`);
  }
});
