import { render } from "preact";
import { Gate } from "./shell/gate.tsx";
import { applyTheme } from "./shell/theme.tsx";

applyTheme();
render(<Gate />, document.body);
