import { typeInWords } from '../dist/workflow/format/type-words.js';

export const code = (value) => `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;
const row = (...cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;

export function fieldTable(heading, { properties = {}, required = [] }) {
  const rows = Object.entries(properties).map(([name, field]) => {
    const note =
      heading === 'Output'
        ? undefined
        : required.includes(name)
          ? 'Required'
          : 'default' in field && `Default: ${code(field.default)}`;
    return row(code(name), typeInWords(field, code), [field.description, note].filter(Boolean).join('. '));
  });
  return rows.length === 0
    ? []
    : [[row(heading, 'Type', 'Meaning'), row('---', '---', '---'), ...rows].join('\n')];
}
