//! Addresses as text.

use std::fmt::Write;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    BlockAddress, InstanceAddress, InstanceKey, Mode, ModulePath, ModuleStep, ObjectAddress,
    ProviderAddress, Resource, Selector,
};

#[derive(Debug, thiserror::Error)]
#[error("{} is not a valid address: expected {expected}", quote(.text))]
pub struct AddressError {
    text: String,
    expected: &'static str,
}

/// Whether HCL accepts `text` as a bare name.
pub fn is_identifier(text: &str) -> bool {
    let mut chars = text.chars();
    chars.next().is_some_and(|first| first == '_' || unicode_ident::is_xid_start(first))
        && chars.all(continues_identifier)
}

pub fn continues_identifier(c: char) -> bool {
    c == '-' || unicode_ident::is_xid_continue(c)
}

/// `text` as an HCL string literal, on one line and with no control character left in it.
pub fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            '$' | '%' if chars.peek() == Some(&'{') => quoted.extend([c, c]),
            _ if c.is_control() || (c.is_whitespace() && c != ' ') => {
                let _ = write!(quoted, "\\u{:04x}", u32::from(c));
            }
            _ => quoted.push(c),
        }
    }
    quoted.push('"');
    quoted
}

/// What the parser expected and did not find.
type Parsed<T> = Result<T, &'static str>;

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn whole<T>(
        text: &str,
        part: impl FnOnce(&mut Parser<'_>) -> Parsed<T>,
    ) -> Result<T, AddressError> {
        let mut parser = Parser { rest: text.trim() };
        part(&mut parser)
            .and_then(|parsed| parser.rest.is_empty().then_some(parsed).ok_or("nothing more"))
            .map_err(|expected| AddressError { text: text.to_owned(), expected })
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn name(&mut self) -> Parsed<Arc<str>> {
        let name = self.take_while(continues_identifier);
        is_identifier(name).then(|| name.into()).ok_or("a name")
    }

    fn number<T: FromStr>(&mut self, expected: &'static str) -> Parsed<T> {
        self.take_while(|c| c.is_ascii_digit()).parse().map_err(|_| expected)
    }

    fn key(&mut self) -> Parsed<InstanceKey> {
        if !self.eat("[") {
            return Ok(InstanceKey::None);
        }
        let key = if self.eat("\"") {
            InstanceKey::Name(self.rest_of_string()?.into())
        } else {
            InstanceKey::Index(self.number("a number or a quoted string between the brackets")?)
        };
        self.eat("]").then_some(key).ok_or("a closing bracket")
    }

    fn rest_of_string(&mut self) -> Parsed<String> {
        const ESCAPES: [(&str, &str); 7] = [
            ("\\\"", "\""),
            ("\\\\", "\\"),
            ("\\n", "\n"),
            ("\\r", "\r"),
            ("\\t", "\t"),
            ("$${", "${"),
            ("%%{", "%{"),
        ];
        let mut text = String::new();
        while !self.eat("\"") {
            if let Some((_, meaning)) = ESCAPES.iter().find(|(escape, _)| self.eat(escape)) {
                text.push_str(meaning);
            } else if self.eat("\\u") {
                text.push(self.code_point(4)?);
            } else if self.eat("\\U") {
                text.push(self.code_point(8)?);
            } else {
                let mut chars = self.rest.chars();
                text.push(chars.next().ok_or("a closing quote")?);
                self.rest = chars.as_str();
            }
        }
        Ok(text)
    }

    fn code_point(&mut self, digits: usize) -> Parsed<char> {
        const EXPECTED: &str = "a Unicode escape";
        let (hex, rest) = self.rest.split_at_checked(digits).ok_or(EXPECTED)?;
        self.rest = rest;
        u32::from_str_radix(hex, 16).ok().and_then(char::from_u32).ok_or(EXPECTED)
    }

    fn module(&mut self) -> Parsed<ModulePath> {
        let mut steps = Vec::new();
        while self.eat("module.") {
            steps.push(ModuleStep { name: self.name()?, key: self.key()? });
            if !self.rest.is_empty() && !self.eat(".") {
                return Err("a dot after the module");
            }
        }
        Ok(steps.into_iter().collect())
    }

    fn block(&mut self) -> Parsed<BlockAddress> {
        const EXPECTED: &str = "a resource, as in TYPE.NAME";
        let module = self.module()?;
        let mode = if self.eat("data.") { Mode::Data } else { Mode::Managed };
        let type_name = self.name().map_err(|_| EXPECTED)?;
        let name = if self.eat(".") { self.name()? } else { return Err(EXPECTED) };
        Ok(BlockAddress { module, resource: Resource { mode, type_name, name } })
    }

    fn instance(&mut self) -> Parsed<InstanceAddress> {
        Ok(InstanceAddress { block: self.block()?, key: self.key()? })
    }

    fn selector(&mut self) -> Parsed<Selector> {
        let whole = self.rest;
        let module = self.module()?;
        if self.rest.is_empty() && !module.is_root() {
            return Ok(Selector { module, resource: None, key: InstanceKey::None });
        }
        self.rest = whole;
        Ok(self.instance()?.into())
    }

    fn object(&mut self) -> Parsed<ObjectAddress> {
        let instance = self.instance()?;
        if !self.eat(" (deposed ") {
            return Ok(ObjectAddress { instance, deposed: None });
        }
        let deposed = Some(self.number("a number")?);
        self.eat(")").then_some(ObjectAddress { instance, deposed }).ok_or("a closing parenthesis")
    }

    fn provider(&mut self) -> Parsed<ProviderAddress> {
        let module = self.module()?;
        let name = if self.eat("provider.") { self.name()? } else { return Err("provider.NAME") };
        let alias = if self.eat(".") { Some(self.name()?) } else { None };
        Ok(ProviderAddress { module, name, alias })
    }
}

macro_rules! stored_as_text {
    ($($address:ty => $part:ident),*) => {$(
        impl FromStr for $address {
            type Err = AddressError;

            fn from_str(text: &str) -> Result<Self, AddressError> {
                Parser::whole(text, |parser| parser.$part())
            }
        }

        impl Serialize for $address {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $address {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )*};
}

stored_as_text!(
    ModulePath => module,
    BlockAddress => block,
    InstanceAddress => instance,
    ObjectAddress => object,
    Selector => selector,
    ProviderAddress => provider
);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_keys_survive_display_and_parsing() {
        let block: BlockAddress = "module.a[0].module.b[\"x\"].data.größe.y".parse().unwrap();
        for key in
            ["", "a\"b\\", "${x}", "$${x}", "%{", "line\n\u{1b}[0m", "]. (deposed 1)", "名前"]
        {
            let instance = block.instance(InstanceKey::Name(key.into()));
            let address = ObjectAddress { instance, deposed: Some(2) };
            assert_eq!(address.to_string().parse::<ObjectAddress>().unwrap(), address);
            assert!(!address.to_string().contains(char::is_control));
        }
    }

    #[test]
    fn malformed_addresses_say_what_was_expected() {
        for (text, expected) in [
            ("a", "TYPE.NAME"),
            ("a.b[x]", "quoted string"),
            ("a.b[\"x", "closing quote"),
            ("a.b.c", "nothing more"),
            ("module.m", "TYPE.NAME"),
        ] {
            let error = text.parse::<InstanceAddress>().unwrap_err().to_string();
            assert!(error.contains(expected), "{text}: {error}");
        }
    }
}
