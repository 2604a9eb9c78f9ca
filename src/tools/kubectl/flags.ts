import { flagList } from "../cli/arguments.ts";

/** The flags, each with a value, that say where a request goes and as whom. */
export const CONNECTION = flagList(`
  -n --namespace --context --kubeconfig --cluster --user -s --server --token --username --password --as --as-group
  --as-uid --as-user-extra --certificate-authority --client-certificate --client-key --tls-server-name --request-timeout
  --cache-dir -v --v`);

/** The flags that name manifests. */
export const SOURCES = ["-f", "--filename", "-k", "--kustomize"];
