//! Paths as text, with `/` between the parts. Nothing here looks at the disk.

/// The shortest spelling of `path`: no empty part, no `.`, and `..` only where it must stay.
pub(super) fn clean(path: &str) -> String {
    let root = if path.starts_with('/') { "/" } else { "" };
    let mut kept: Vec<&str> = Vec::new();
    for part in parts(path) {
        match (part, kept.last()) {
            ("..", None) if !root.is_empty() => {}
            ("..", Some(&last)) if last != ".." => drop(kept.pop()),
            _ => kept.push(part),
        }
    }
    if root.is_empty() && kept.is_empty() {
        ".".to_owned()
    } else {
        [root, &kept.join("/")].concat()
    }
}

pub(super) fn absolute(start: &str, path: &str) -> String {
    if path.starts_with('/') { clean(path) } else { clean(&format!("{start}/{path}")) }
}

/// The way from one clean absolute path to another.
pub(super) fn relative(from: &str, to: &str) -> String {
    let shared = parts(from).zip(parts(to)).take_while(|(a, b)| a == b).count();
    let up = parts(from).skip(shared).map(|_| "..");
    up.chain(parts(to).skip(shared)).collect::<Vec<_>>().join("/")
}

pub(super) fn base(path: &str) -> &str {
    let fallback = if path.is_empty() { "." } else { "/" };
    path.rsplit('/').find(|part| !part.is_empty()).unwrap_or(fallback)
}

pub(super) fn parent(path: &str) -> String {
    clean(path.trim_end_matches(|c| c != '/'))
}

fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|part| !matches!(*part, "" | "."))
}
