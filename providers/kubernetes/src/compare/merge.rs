//! How the server merges a list, and so which item of one list is which of another.

use hullform_model::Json;

const PROTOCOL: &str = "protocol";

#[derive(PartialEq)]
pub(super) enum Merge {
    /// By these fields of its items.
    Keyed(Vec<String>),
    Set,
    Atomic,
}

impl Merge {
    /// For each declared item, its position among `others`.
    pub(super) fn pair(&self, declared: &[Json], others: &[Json]) -> Vec<Option<usize>> {
        let mut pairs = vec![None; declared.len()];
        let both = [declared, others];
        match self {
            Self::Atomic => {
                return (0..declared.len()).map(|at| (at < others.len()).then_some(at)).collect();
            }
            Self::Set => pair_rest(&mut pairs, both, |a, b| a == b),
            Self::Keyed(key) => {
                let parts = |item: &Json| -> Vec<Json> {
                    key.iter().map(|name| self.key_part(item, name)).collect()
                };
                pair_rest(&mut pairs, both, |a, b| parts(a) == parts(b));
                // A key that is left out has a default, which only the schema knows.
                pair_rest(&mut pairs, both, |a, b| {
                    parts(a)
                        .iter()
                        .zip(parts(b))
                        .all(|(a, b)| *a == b || a.is_null() || b.is_null())
                });
            }
        }
        pairs
    }

    /// `pairs`, and also the ports that have kept their name and not their number or protocol.
    /// Names are unique, so such a port cannot stay beside the declared one.
    pub(super) fn with_renumbered(
        &self,
        mut pairs: Vec<Option<usize>>,
        both: [&[Json]; 2],
    ) -> Vec<Option<usize>> {
        if self.is_of_ports() {
            pair_rest(&mut pairs, both, |a, b| a["name"] == b["name"]);
        }
        pairs
    }

    /// `item` without the fields that say which item it is.
    pub(super) fn without_key(&self, item: &Json) -> Json {
        let mut rest = item.clone();
        if let (Self::Keyed(key), Json::Object(fields)) = (self, &mut rest) {
            fields.retain(|name, _| !key.contains(name));
        }
        rest
    }

    pub(super) fn label(&self, index: usize, item: &Json) -> String {
        let Self::Keyed(key) = self else { return index.to_string() };
        let part = |name: &String| match &item[name] {
            Json::Null => None,
            Json::String(text) => Some(format!("{name}={text}")),
            other => Some(format!("{name}={other}")),
        };
        key.iter().filter_map(part).collect::<Vec<_>>().join(",")
    }

    fn is_of_ports(&self) -> bool {
        let Self::Keyed(key) = self else { return false };
        let has = |name: &str| key.iter().any(|part| part == name);
        has(PROTOCOL) && (has("port") || has("containerPort"))
    }

    fn key_part(&self, item: &Json, name: &str) -> Json {
        match &item[name] {
            Json::Null if name == PROTOCOL && self.is_of_ports() => "TCP".into(),
            written => written.clone(),
        }
    }
}

/// Gives each declared item that has no partner the first free one that `is_it` accepts.
fn pair_rest(
    pairs: &mut [Option<usize>],
    [declared, others]: [&[Json]; 2],
    is_it: impl Fn(&Json, &Json) -> bool,
) {
    let mut free: Vec<_> = (0..others.len()).filter(|at| !pairs.contains(&Some(*at))).collect();
    for (item, pair) in declared.iter().zip(pairs).filter(|(_, pair)| pair.is_none()) {
        *pair = free.iter().position(|at| is_it(item, &others[*at])).map(|at| free.remove(at));
    }
}
