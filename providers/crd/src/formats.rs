//! The string formats that the server enforces. It ignores every other.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::LazyLock;

use crate::pattern::Pattern;

/// Whether a Go pattern, which is compiled once, matches the text.
macro_rules! fits {
    ($text:expr, $pattern:expr) => {{
        static PATTERN: LazyLock<Pattern> = LazyLock::new(|| Pattern::new($pattern));
        PATTERN.regex().is_some_and(|regex| regex.is_match($text))
    }};
}

/// `None` where only the server can tell.
pub(crate) fn admits(format: &str, text: &str) -> Option<bool> {
    Some(match format.replace('-', "").as_str() {
        "bsonobjectid" => fits!(text, "^[[:xdigit:]]{24}$"),
        "byte" => {
            fits!(text, "^([A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2}(==|[A-Za-z0-9+/][A-Za-z0-9+/=])$")
        }
        "cidr" => is_cidr(text),
        "date" => is_date(text),
        "datetime" => is_date_time(text),
        "duration" => is_duration(text),
        "email" if !text.contains('@') => false,
        "email" if fits!(text, r"^[\w+-]+(\.[\w+-]+)*@[\w-]+(\.[\w-]+)*$") => true,
        "hexcolor" => fits!(text, "^#?([[:xdigit:]]{3}){1,2}$"),
        "hostname" => is_hostname(text),
        "ipv4" => text.contains('.') && address_bits(text).is_some(),
        "ipv6" => text.parse::<Ipv6Addr>().is_ok(),
        "mac" => is_mac(text),
        "uri" => is_request_uri(text),
        "uuid" => fits!(text, "^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}$"),
        "uuid3" => admits("uuid", text)? && fits!(text, "^.{8}-?[^-]{4}-?3"),
        "uuid4" => admits("uuid", text)? && fits!(text, "^.{8}-?[^-]{4}-?4.{3}-?[89abAB]"),
        "uuid5" => admits("uuid", text)? && fits!(text, "^.{8}-?[^-]{4}-?5.{3}-?[89abAB]"),
        // Servers before 1.34 ignore these two.
        "k8sshortname" if is_dns_label(text) => true,
        "k8slongname" if is_dns_subdomain(text) => true,
        "creditcard" | "email" | "isbn" | "isbn10" | "isbn13" | "k8slongname" | "k8sshortname"
        | "rgbcolor" | "ssn" => return None,
        _ => true,
    })
}

pub(crate) fn is_dns_label(text: &str) -> bool {
    text.len() <= 63 && !text.contains('.') && is_dns_subdomain(text)
}

pub(crate) fn is_dns_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(|part| fits!(part, "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))
}

pub(crate) fn is_label_value(text: &str) -> bool {
    text.len() <= 63 && fits!(text, r"^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$")
}

pub(crate) fn is_qualified_name(text: &str) -> bool {
    let (prefix, name) =
        text.split_once('/').map_or((None, text), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(is_dns_subdomain) && !name.is_empty() && is_label_value(name)
}

/// An absolute URL or an absolute path, as Go reads the target of a request.
pub(crate) fn is_request_uri(text: &str) -> bool {
    let before_query = text.split('?').next().unwrap_or_default();
    let escapes_are_whole = |part: &str| fits!(part, "^([^%]|%[[:xdigit:]]{2})*$");
    if text.contains(|next: char| next.is_ascii_control()) {
        return false;
    }
    let scheme = before_query
        .split_once(':')
        .filter(|(scheme, _)| fits!(scheme, "^[A-Za-z][A-Za-z0-9+.-]*$"));
    let Some((_, rest)) = scheme else {
        return text == "*" || text.starts_with('/') && escapes_are_whole(before_query);
    };
    let Some(rest) = rest.strip_prefix("//") else {
        return !rest.starts_with('/') || escapes_are_whole(rest);
    };
    let authority = rest.split('/').next().unwrap_or_default();
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    escapes_are_whole(rest)
        && fits!(user, r"^[\w.:~!$&'()*+,;=%@-]*$")
        && fits!(host, r#"^([\w.:~!$&'()*+,;=\[\]<>"-]|%25|%[89a-fA-F]|[^\x00-\x7f])*$"#)
        && fits!(host, r"^(\[.*\](:\d*)?|([^\[].*)?:\d*|([^\[:][^:]*)?)$")
}

fn is_hostname(text: &str) -> bool {
    let is_word =
        |part: &str| fits!(part, r"^[a-zA-Z0-9\pS\pL]([a-zA-Z0-9\pS\pL-]*[a-zA-Z0-9\pS\pL])?$");
    let well_formed = match text.rsplit_once('.') {
        Some((names, top)) => names.split('.').all(is_word) && fits!(top, r"^\pL{2,}$"),
        None => fits!(text, r"^[a-zA-Z0-9\pS\pL]-?[a-zA-Z0-9\pS\pL]*$"),
    };
    well_formed && text.len() <= 255 && text.split('.').all(|part| part.len() <= 63)
}

/// The size of the address, if it is one. The server tolerates leading zeros.
fn address_bits(text: &str) -> Option<u32> {
    let is_octet = |part: &str| fits!(part, r"^\d+$") && part.parse::<u8>().is_ok();
    if text.split('.').count() == 4 && text.split('.').all(is_octet) {
        return Some(Ipv4Addr::BITS);
    }
    text.parse::<Ipv6Addr>().ok().map(|_| Ipv6Addr::BITS)
}

fn is_cidr(text: &str) -> bool {
    let Some((address, length)) = text.split_once('/') else { return false };
    let length = length.parse::<u32>().ok().filter(|_| !length.starts_with('+'));
    address_bits(address).zip(length).is_some_and(|(bits, length)| length <= bits)
}

fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        let is_group = |group: &str| group.len() == width && fits!(group, "^[[:xdigit:]]*$");
        text.split(separator).all(is_group)
            && matches!(text.split(separator).count() * width, 12 | 16 | 40)
    })
}

fn is_date(text: &str) -> bool {
    fits!(text, r"^\d{4}-\d\d-\d\d$") && text.parse::<jiff::civil::Date>().is_ok()
}

fn is_date_time(text: &str) -> bool {
    let mut parts = text.split(['t', 'T']);
    parts.next().is_some_and(is_date)
        && parts.next().is_some_and(|time| {
            fits!(time, r"^([01]\d|2[0-3])(:[0-5]\d){2}(.\d+)?([zZ]|[+-]\d\d:\d\d)$")
        })
}

/// Go's notation, or any text in which a number is followed by a unit, such as "3 days".
fn is_duration(text: &str) -> bool {
    fits!(text, r"^[+-]?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$")
        || fits!(
            text,
            r"(?i)\d\s*((ns|us|µs|ms|s|m|h|hr|d|w|wk)($|[^a-zµ])|nano|micro|milli|sec|min|hour|day|week)"
        )
}
