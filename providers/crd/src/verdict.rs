//! What a check finds, and where.

use hullform_model::{Path, PathStep};

use crate::node::Node;
use crate::schema::Schema;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    /// Why the server would refuse the object.
    pub violations: Vec<Violation>,
    /// Each completes "not checked: …".
    pub unchecked: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// From the manifest's root. It stops short of a key that is part of a sensitive value.
    pub path: Path,
    pub fault: Fault,
    /// Said of the value at `path`, as in "must be at most 5". Never quotes a sensitive value.
    pub message: String,
    /// The nearest field or allowed word.
    pub suggestion: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    UnservedVersion,
    UnknownField,
    Invalid,
    /// A rule forbids the field to change, so only a new object can have this value.
    Immutable,
    /// Any other rule that compares the object with what it was.
    Transition,
}

/// A path that stops growing at the first key that must not be shown.
#[derive(Clone, Default)]
pub(crate) struct Place {
    path: Path,
    cut: bool,
}

impl Place {
    /// A field that the schema names, which is no secret.
    pub(crate) fn named(&self, name: &str) -> Self {
        self.then(PathStep::Key(name.to_owned()))
    }

    /// A key that the user chose.
    pub(crate) fn key_in(&self, parent: &Node, key: &str) -> Self {
        if parent.sensitive { Self { path: self.path.clone(), cut: true } } else { self.named(key) }
    }

    pub(crate) fn field(&self, parent: &Node, schema: &Schema, key: &str) -> Self {
        if schema.properties.contains_key(key) { self.named(key) } else { self.key_in(parent, key) }
    }

    pub(crate) fn item(&self, index: usize) -> Self {
        self.then(PathStep::Index(index))
    }

    fn then(&self, step: PathStep) -> Self {
        if self.cut {
            self.clone()
        } else {
            Self { path: self.path.clone().then(step), cut: false }
        }
    }
}

/// Why something was not checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gap {
    UnknownValue,
    RuleReadsUnknown,
    UnsupportedRule,
    UnsupportedPattern,
    UnsupportedFormat,
    UnknownOwner,
    OtherVersion,
}

#[derive(Clone, Default)]
pub(crate) struct Findings {
    pub(crate) violations: Vec<Violation>,
    pub(crate) gaps: Vec<(Gap, Path)>,
    /// The object is so malformed that the server would not run its rules.
    pub(crate) blocks_rules: bool,
}

impl Findings {
    pub(crate) fn add(
        &mut self,
        at: &Place,
        fault: Fault,
        message: String,
        suggestion: Option<&str>,
    ) {
        let suggestion = suggestion.map(str::to_owned);
        let violation = Violation { path: at.path.clone(), fault, message, suggestion };
        if !self.violations.contains(&violation) {
            self.violations.push(violation);
        }
    }

    pub(crate) fn invalid(&mut self, at: &Place, message: impl Into<String>) {
        self.add(at, Fault::Invalid, message.into(), None);
    }

    pub(crate) fn malformed(&mut self, at: &Place, message: impl Into<String>) {
        self.invalid(at, message);
        self.blocks_rules = true;
    }

    pub(crate) fn skip(&mut self, at: &Place, gap: Gap) {
        self.gaps.push((gap, at.path.clone()));
    }

    /// What holds whichever of two outcomes comes about.
    pub(crate) fn common(mut self, other: Self) -> Self {
        let (agreed, ours) =
            self.violations.into_iter().partition(|v| other.violations.contains(v));
        self.violations = agreed;
        let theirs = other.violations.into_iter().filter(|v| !self.violations.contains(v));
        let disputed = theirs.chain::<Vec<_>>(ours).map(|v| (Gap::UnknownOwner, v.path));
        self.gaps.extend(disputed.chain(other.gaps));
        self
    }

    pub(crate) fn into_verdict(self) -> Verdict {
        let mut groups: Vec<(Gap, Vec<String>)> = Vec::new();
        for (gap, path) in self.gaps {
            let place = if path.is_empty() { "the object".to_owned() } else { path.to_string() };
            match groups.iter_mut().find(|(other, _)| *other == gap) {
                Some((_, places)) if places.contains(&place) => {}
                Some((_, places)) => places.push(place),
                None => groups.push((gap, vec![place])),
            }
        }
        let unchecked = groups.iter().map(|(gap, places)| gap.describe(&first_few(places)));
        Verdict { violations: self.violations, unchecked: unchecked.collect() }
    }
}

impl Gap {
    fn describe(self, places: &str) -> String {
        match self {
            Self::UnknownValue => format!("{places}, known only after apply"),
            Self::RuleReadsUnknown => {
                format!("rules on {places} that read values known only after apply")
            }
            Self::UnsupportedRule => format!("rules on {places} that only the server can evaluate"),
            Self::UnsupportedPattern => {
                format!("the pattern of {places}, which only the server can match")
            }
            Self::UnsupportedFormat => format!("the format of {places}"),
            Self::UnknownOwner => {
                format!("rules on {places} that depend on who owns the undeclared fields")
            }
            Self::OtherVersion => {
                format!("changes to {places}, which a webhook converts between versions")
            }
        }
    }
}

/// "a, b, c and 4 more".
pub(crate) fn first_few(names: &[String]) -> String {
    const SHOWN: usize = 3;
    match names.split_at_checked(SHOWN) {
        Some((shown, rest)) if !rest.is_empty() => {
            format!("{} and {} more", shown.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}
