//! Writes YAML byte for byte as Terraform does, so that a switch of tools changes no argument.

use hullform_model::{Data, Value};

const INDENT: usize = 2;
/// Past this column, a quoted string is folded at its next space.
const WIDTH: usize = 80;
/// A longer key is introduced by `?`.
const MAX_SIMPLE_KEY: usize = 128;

pub(crate) fn encode(value: &Value) -> String {
    let mut writer = Writer { out: String::new(), column: 0, in_margin: true };
    writer.node(value, 0, INDENT);
    writer.start_line(0);
    if matches!(value.data(), Data::Null(_) | Data::Bool(_) | Data::Number(_)) {
        writer.out.push_str("...\n");
    }
    writer.out
}

struct Writer {
    out: String,
    column: usize,
    /// The line has only spaces and `-`, `?` or `:` so far, so a collection may start on it.
    in_margin: bool,
}

impl Writer {
    /// A collection's lines start at `indent`, and a string's further lines at `text_indent`.
    fn node(&mut self, value: &Value, indent: usize, text_indent: usize) {
        match value.data() {
            Data::String(text) => self.string(text, text_indent),
            Data::List(_, items) | Data::Set(_, items) | Data::Tuple(items)
                if !items.is_empty() =>
            {
                items.iter().for_each(|item| self.marked('-', item, indent));
            }
            Data::Map(_, entries) | Data::Object(entries) if !entries.is_empty() => {
                entries.iter().for_each(|(key, value)| self.entry(key, value, indent));
            }
            Data::Number(number) => self.word(&number.to_string()),
            _ => self.word(&value.to_json_text()),
        }
    }

    fn marked(&mut self, marker: char, value: &Value, indent: usize) {
        self.start_line(indent);
        self.push(marker);
        self.in_margin = true;
        self.node(value, indent + INDENT, indent + INDENT);
    }

    fn entry(&mut self, key: &str, value: &Value, indent: usize) {
        if key.len() > MAX_SIMPLE_KEY || key.contains(is_break) {
            self.marked('?', &key.into(), indent);
            return self.marked(':', value, indent);
        }
        self.start_line(indent);
        self.quoted(key, None);
        self.push(':');
        let inner = indent + INDENT;
        // A sequence's dashes line up with its key.
        self.node(value, if value.items().is_some() { indent } else { inner }, inner);
    }

    fn string(&mut self, text: &str, indent: usize) {
        let ends_a_line_with_space = text.split(is_break).any(|line| line.ends_with(' '));
        if text.contains('\n') && text.chars().all(is_printable) && !ends_a_line_with_space {
            self.literal(text, indent);
        } else {
            self.quoted(text, Some(indent));
        }
    }

    fn literal(&mut self, text: &str, indent: usize) {
        self.word("|");
        if text.starts_with(|c| c == ' ' || is_break(c)) {
            self.push_str(&INDENT.to_string());
        }
        match text.strip_suffix(is_break) {
            None => self.push('-'),
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => self.push('+'),
            Some(_) => {}
        }
        self.push('\n');
        for c in text.chars() {
            if self.column == 0 && !is_break(c) {
                self.start_line(indent);
            }
            self.push(c);
        }
    }

    /// Folds only at spaces, so the placeholder of an unknown stays in one piece.
    fn quoted(&mut self, text: &str, fold_indent: Option<usize>) {
        self.word("\"");
        // Terraform's writer looks for a byte-order mark at the start, whatever the position.
        let escapes_all = text.starts_with('\u{feff}');
        for (at, c) in text.char_indices() {
            let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
            let is_inner_gap =
                c == ' ' && !before.is_empty() && !before.ends_with(' ') && !after.is_empty();
            if escapes_all || !is_printable(c) || is_break(c) || matches!(c, '"' | '\\') {
                self.push_str(&escape(c));
            } else if let Some(indent) = fold_indent.filter(|_| is_inner_gap && self.column > WIDTH)
            {
                self.start_line(indent);
                if after.starts_with(' ') {
                    self.push('\\');
                }
            } else {
                self.push(c);
            }
        }
        self.push('"');
    }

    fn start_line(&mut self, indent: usize) {
        if !self.in_margin || self.column > indent {
            self.push('\n');
        }
        self.out.extend(std::iter::repeat_n(' ', indent - self.column));
        self.column = indent;
    }

    fn word(&mut self, word: &str) {
        if self.column > 0 && !self.out.ends_with(' ') {
            self.push(' ');
        }
        self.push_str(word);
    }

    fn push_str(&mut self, text: &str) {
        text.chars().for_each(|c| self.push(c));
    }

    fn push(&mut self, c: char) {
        self.out.push(c);
        self.in_margin = is_break(c);
        self.column = if is_break(c) { 0 } else { self.column + 1 };
    }
}

fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Neither tabs nor emoji are, to Terraform's writer.
fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && c != '\u{feff}'
}

fn escape(c: char) -> String {
    let letter = match c {
        '"' | '\\' => c,
        '\0' => '0',
        '\x07' => 'a',
        '\x08' => 'b',
        '\t' => 't',
        '\n' => 'n',
        '\x0b' => 'v',
        '\x0c' => 'f',
        '\r' => 'r',
        '\x1b' => 'e',
        '\u{85}' => 'N',
        '\u{a0}' => '_',
        '\u{2028}' => 'L',
        '\u{2029}' => 'P',
        ..='\u{ff}' => return format!("\\x{:02X}", u32::from(c)),
        '\u{100}'..='\u{ffff}' => return format!("\\u{:04X}", u32::from(c)),
        _ => return format!("\\U{:08X}", u32::from(c)),
    };
    format!("\\{letter}")
}
