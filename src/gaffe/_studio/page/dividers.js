// The edges that are dragged to give the side panel or the sheet more room.

import { byId, clamp, follow } from "./dom.js";

const SIZES = {
  side: ({ clientX }) => `${clamp((100 * (innerWidth - clientX)) / innerWidth, 15, 70)}vw`,
  sheet: ({ clientY }) => `${clamp((100 * (innerHeight - clientY)) / innerHeight, 8, 70)}vh`,
};

for (const [name, sizeAt] of Object.entries(SIZES)) {
  const { style } = document.body;
  const divider = byId(`${name}-divider`);
  divider.onpointerdown = (down) => follow(down, { move: (event) => style.setProperty(`--${name}`, sizeAt(event)) });
  divider.ondblclick = () => style.removeProperty(`--${name}`);
}
