import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./bundle.ts";
import { generatedFiles } from "./generated.ts";

for (const [path, content] of Object.entries(await generatedFiles())) writeFileSync(join(ROOT, path), content);
