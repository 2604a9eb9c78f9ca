import { Monitor, Moon, Sun } from "lucide";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { IconButton } from "../parts/icon.tsx";

const KEY = "opsbelt.theme";
const THEMES = {
  system: { icon: Monitor, next: "light" },
  light: { icon: Sun, next: "dark" },
  dark: { icon: Moon, next: "system" },
} as const;

function chosen(): keyof typeof THEMES {
  const kept = localStorage.getItem(KEY);
  return kept === "light" || kept === "dark" ? kept : "system";
}

export function applyTheme(): void {
  document.documentElement.dataset.theme = chosen();
}

export function ThemeButton(): VNode {
  const [theme, setTheme] = useState(chosen);
  const { icon, next } = THEMES[theme];
  function change(): void {
    localStorage.setItem(KEY, next);
    applyTheme();
    setTheme(next);
  }
  return <IconButton of={icon} label={`Theme: ${theme}`} onClick={change} />;
}
