// Parse and render the Mermaid source on standard input. Prints {"warnings": [...], "svg": "..."}.
import { text } from "node:stream/consumers";
import mermaid from "mermaid";

const source = await text(process.stdin);
const { warnings } = await mermaid.parse(source);
const { svg } = await mermaid.render("diagram", source);
console.log(JSON.stringify({ warnings, svg }));
