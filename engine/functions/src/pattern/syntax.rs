//! Rewrites Go's regular expressions for the `regex` crate.
//!
//! The two match alike but read differently. In Go, `\d`, `\s`, `\w` and `\b` know only ASCII, a
//! stray brace is a literal, and a class has no operators or nesting. So every literal is respelt
//! as an escape, and nothing that Go refuses is let through.

use crate::scan::{skip, take_char, take_digits, take_until, take_while};

const MAX_REPEAT: u32 = 1000;
const POSIX_CLASSES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct",
    "space", "upper", "word", "xdigit",
];

type Step<T = ()> = Result<T, &'static str>;

/// The pattern in Rust's syntax, and the name of each capturing group that has one.
pub(super) fn translate(source: &str) -> Step<(String, Vec<Option<String>>)> {
    let mut translator = Translator { rest: source, ..Translator::default() };
    while let Some(c) = take_char(&mut translator.rest) {
        translator.token(c)?;
    }
    if translator.open_groups > 0 {
        return Err("a `(` is never closed");
    }
    Ok((translator.out, translator.names))
}

#[derive(Default)]
struct Translator<'a> {
    rest: &'a str,
    out: String,
    names: Vec<Option<String>>,
    open_groups: usize,
    can_repeat: bool,
}

impl<'a> Translator<'a> {
    fn token(&mut self, c: char) -> Step {
        let could_repeat = std::mem::replace(&mut self.can_repeat, true);
        let repeat = match c {
            '*' | '+' | '?' => Some(c.to_string()),
            '{' => self.counted_repeat()?,
            _ => None,
        };
        if let Some(repeat) = repeat {
            self.out.push_str(&repeat);
            self.out.extend(skip(&mut self.rest, "?").then_some('?'));
            self.can_repeat = false;
            return could_repeat.then_some(()).ok_or("a repetition has nothing to repeat");
        }
        match c {
            '(' => self.group()?,
            ')' => {
                self.open_groups = self.open_groups.checked_sub(1).ok_or("a `)` closes nothing")?;
                self.out.push(c);
            }
            '|' => {
                self.can_repeat = false;
                self.out.push(c);
            }
            '[' => self.class()?,
            '\\' => self.escape()?,
            '.' | '^' | '$' => self.out.push(c),
            _ => self.literal(c),
        }
        Ok(())
    }

    fn literal(&mut self, c: char) {
        if c.is_alphanumeric() { self.out.push(c) } else { self.out.extend(c.escape_unicode()) }
    }

    /// `{2}`, `{2,}` or `{2,5}`. After anything else, the brace stands for itself.
    fn counted_repeat(&mut self) -> Step<Option<String>> {
        let mut ahead = self.rest;
        let least = take_digits(&mut ahead);
        let most = if skip(&mut ahead, ",") { take_digits(&mut ahead) } else { least };
        let padded = |count: &str| count.len() > 1 && count.starts_with('0');
        if least.is_empty() || padded(least) || padded(most) || !skip(&mut ahead, "}") {
            return Ok(None);
        }
        self.rest = ahead;
        let count = |digits: &str| digits.parse::<u32>().unwrap_or(u32::MAX);
        let highest = if most.is_empty() { count(least) } else { count(most) };
        if highest < count(least) || highest > MAX_REPEAT {
            return Err("repeat counts must be in order, and at most 1000");
        }
        Ok(Some(format!("{{{least},{most}}}")))
    }

    fn group(&mut self) -> Step {
        self.can_repeat = false;
        let is_lookbehind = self.rest.starts_with("?<=") || self.rest.starts_with("?<!");
        let name = if !is_lookbehind && (skip(&mut self.rest, "?P<") || skip(&mut self.rest, "?<"))
        {
            let name = take_while(&mut self.rest, |c| c.is_ascii_alphanumeric() || c == '_');
            if name.is_empty() || !skip(&mut self.rest, ">") {
                return Err("a group's name must be letters, digits and underscores");
            }
            Some(name.to_owned())
        } else if skip(&mut self.rest, "?") {
            return self.flags();
        } else {
            None
        };
        self.names.push(name);
        self.open_groups += 1;
        self.out.push('(');
        Ok(())
    }

    /// The rest of `(?i)` or `(?i-s:`. Rust refuses a flag that is named twice.
    fn flags(&mut self) -> Step {
        const FLAGS: &str = "imsU";
        let on = take_while(&mut self.rest, |c| FLAGS.contains(c));
        let off =
            skip(&mut self.rest, "-").then(|| take_while(&mut self.rest, |c| FLAGS.contains(c)));
        let end = take_char(&mut self.rest).filter(|c| matches!(c, ':' | ')') && off != Some(""));
        let end = end.ok_or("`(?` must start flags or a name; there is no lookaround")?;
        let off = off.unwrap_or_default();
        let mut flags: String =
            FLAGS.chars().filter(|flag| on.contains(*flag) && !off.contains(*flag)).collect();
        flags.extend((!off.is_empty()).then_some('-'));
        flags.extend(FLAGS.chars().filter(|flag| off.contains(*flag)));
        if end == ':' || !flags.is_empty() {
            self.out.push_str(&format!("(?{flags}{end}"));
        }
        self.open_groups += usize::from(end == ':');
        Ok(())
    }

    fn escape(&mut self) -> Step {
        let anchors = [("A", r"\A"), ("z", r"\z"), ("b", r"(?-u:\b)"), ("B", r"(?-u:\B)")];
        if let Some((_, anchor)) = anchors.iter().find(|(name, _)| skip(&mut self.rest, name)) {
            self.out.push_str(anchor);
        } else if skip(&mut self.rest, "Q") {
            let quoted = take_until(&mut self.rest, r"\E");
            let quoted = quoted.unwrap_or_else(|| std::mem::take(&mut self.rest));
            quoted.chars().for_each(|c| self.literal(c));
        } else if !self.class_escape()? {
            let c = self.escaped_char()?;
            self.literal(c);
        }
        Ok(())
    }

    /// Translates an escape such as `\d` or `\p{Greek}`, if that is what follows the backslash.
    fn class_escape(&mut self) -> Step<bool> {
        let Some(letter) = self.rest.chars().next().filter(|c| "dswpDSWP".contains(*c)) else {
            return Ok(false);
        };
        take_char(&mut self.rest);
        let mut negated = letter.is_ascii_uppercase();
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9".to_owned(),
            's' => r"\t\n\f\r ".to_owned(),
            'w' => "0-9A-Za-z_".to_owned(),
            _ => {
                let name = if skip(&mut self.rest, "{") {
                    negated ^= skip(&mut self.rest, "^");
                    take_until(&mut self.rest, "}").map(str::to_owned)
                } else {
                    take_char(&mut self.rest).map(String::from)
                };
                let name = name.filter(|name| !name.contains([':', '=']));
                format!(r"\p{{{}}}", name.ok_or("`\\p` needs the name of a Unicode class")?)
            }
        };
        self.out.push_str(&format!("[{}{members}]", if negated { "^" } else { "" }));
        Ok(true)
    }

    /// The one character that the escape after a backslash stands for.
    fn escaped_char(&mut self) -> Step<char> {
        let code = |digits: &str, radix| {
            let is_plain = digits.chars().all(|c| c.is_digit(radix));
            char::from_u32(u32::from_str_radix(digits, radix).ok().filter(|_| is_plain)?)
        };
        let octal = self.rest.chars().take(3).take_while(|c| c.is_digit(8)).count();
        let c = if octal > 1 || self.rest.starts_with('0') {
            self.take_bytes(octal).and_then(|digits| code(digits, 8))
        } else {
            match take_char(&mut self.rest) {
                Some('x') if skip(&mut self.rest, "{") => {
                    take_until(&mut self.rest, "}").and_then(|digits| code(digits, 16))
                }
                Some('x') => self.take_bytes(2).and_then(|digits| code(digits, 16)),
                Some('a') => Some('\x07'),
                Some('f') => Some('\x0c'),
                Some('n') => Some('\n'),
                Some('r') => Some('\r'),
                Some('t') => Some('\t'),
                Some('v') => Some('\x0b'),
                other => other.filter(|c| c.is_ascii() && !c.is_ascii_alphanumeric()),
            }
        };
        c.ok_or("an escape is unknown; there are no backreferences")
    }

    fn take_bytes(&mut self, count: usize) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_at_checked(count)?;
        Some(taken)
    }

    fn class(&mut self) -> Step {
        self.out.push_str(if skip(&mut self.rest, "^") { "[^" } else { "[" });
        // The first member may be `]` itself.
        self.class_member()?;
        while !skip(&mut self.rest, "]") {
            self.class_member()?;
        }
        self.out.push(']');
        Ok(())
    }

    fn class_member(&mut self) -> Step {
        let posix = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]"));
        if let Some((name, rest)) = posix {
            if !POSIX_CLASSES.contains(&name.strip_prefix('^').unwrap_or(name)) {
                return Err("a POSIX class is unknown");
            }
            self.out.push_str(&format!("[:{name}:]"));
            self.rest = rest;
            return Ok(());
        }
        let member = self.rest;
        if skip(&mut self.rest, "\\") && self.class_escape()? {
            return Ok(());
        }
        self.rest = member;
        let low = self.class_char()?;
        self.literal(low);
        if !self.rest.starts_with("-]") && skip(&mut self.rest, "-") {
            let high = Some(self.class_char()?).filter(|high| *high >= low);
            self.out.push('-');
            self.literal(high.ok_or("a range runs backwards")?);
        }
        Ok(())
    }

    fn class_char(&mut self) -> Step<char> {
        match take_char(&mut self.rest).ok_or("a `[` is never closed")? {
            '\\' => self.escaped_char(),
            c => Ok(c),
        }
    }
}
