//! What a provider's blocks may contain.

use std::collections::BTreeMap;

use crate::{Mode, Type, Value};

#[derive(Clone, Debug, Default)]
pub struct ProviderSchema {
    /// The `provider` block.
    pub config: Block,
    pub resources: BTreeMap<String, ResourceSchema>,
    pub data_sources: BTreeMap<String, ResourceSchema>,
}

#[derive(Clone, Debug, Default)]
pub struct ResourceSchema {
    /// Stored with each object. Raise it when old objects need `Provider::upgrade`; adding an
    /// attribute does not.
    pub version: u32,
    pub block: Block,
    /// The type of which this is only another name. Objects can be moved between the two.
    pub alias_of: Option<String>,
}

/// A block's value is an object with every attribute and nested block, null or empty if unset.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub attributes: BTreeMap<String, Attribute>,
    pub blocks: BTreeMap<String, NestedBlock>,
    /// Names from earlier versions of a provider, each with what to write instead.
    pub renamed: BTreeMap<String, String>,
    /// Names that Terraform's provider has and that would do nothing here, each with the reason.
    pub needless: BTreeMap<String, String>,
    /// Names that it has and that Hullform cannot do yet, each with the way out.
    pub lacking: BTreeMap<String, String>,
    /// Settings of it that bear only on types that Hullform lacks. They are accepted, unread.
    pub ignored: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub ty: Type,
    pub presence: Presence,
    /// Proposed in place of an optional argument that is not written.
    pub default: Option<Value>,
    /// What Terraform's provider stores for an argument that is not written, and that is null here.
    pub assumed: Option<Value>,
    pub sensitive: bool,
    /// Never stored: `Session::open` fetches it when an expression reads it. Top level only.
    pub transient: bool,
    /// It is stored without its secrets, and opening the object may give it whole. In a map,
    /// those are the null entries.
    pub partly_transient: bool,
    /// Computed from the arguments alone, so a change that a refresh finds in it is an edit.
    pub restates_arguments: bool,
    /// In a `provider` block: it says who signs in, and not where. A saved plan leaves that open.
    pub signs_in: bool,
}

/// Who gives an attribute its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Required,
    Optional,
    /// The user may; otherwise the provider does.
    OptionalComputed,
    Computed,
}

#[derive(Clone, Debug)]
pub struct NestedBlock {
    pub block: Block,
    pub nesting: Nesting,
    pub min: usize,
    pub max: Option<usize>,
    /// When none is written, the provider supplies the value.
    pub computed: bool,
    /// May also be written as an argument, `set = [{ … }]`, for blocks that Terraform's providers
    /// have spelt both ways.
    pub assignable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nesting {
    /// An object, or null.
    Single,
    /// A list of objects, even where at most one is allowed. They must not hold `any`.
    List,
}

impl ProviderSchema {
    pub fn types(&self, mode: Mode) -> &BTreeMap<String, ResourceSchema> {
        match mode {
            Mode::Managed => &self.resources,
            Mode::Data => &self.data_sources,
        }
    }
}

impl From<Block> for ResourceSchema {
    fn from(block: Block) -> Self {
        Self { version: 0, block, alias_of: None }
    }
}

impl Block {
    pub fn new() -> Self {
        Self::default()
    }

    #[must_use]
    pub fn attribute(mut self, name: &str, attribute: Attribute) -> Self {
        self.attributes.insert(name.to_owned(), attribute);
        self
    }

    #[must_use]
    pub fn needless(mut self, name: &str, reason: &str) -> Self {
        self.needless.insert(name.to_owned(), reason.to_owned());
        self
    }

    #[must_use]
    pub fn block(mut self, name: &str, block: NestedBlock) -> Self {
        self.blocks.insert(name.to_owned(), block);
        self
    }

    pub fn ty(&self) -> Type {
        let attributes = self.attributes.iter().map(|(name, a)| (name.clone(), a.ty.clone()));
        Type::object(attributes.chain(self.blocks.iter().map(|(name, b)| (name.clone(), b.ty()))))
    }

    /// The value of this block with nothing written in it.
    pub fn empty(&self) -> Value {
        let attributes = self.attributes.iter();
        let attributes = attributes.map(|(name, a)| (name.clone(), Value::null(a.ty.clone())));
        let blocks = self.blocks.iter().map(|(name, nested)| (name.clone(), nested.collect([])));
        Value::object(attributes.chain(blocks))
    }

    /// What an object would be after a change that alters nothing but what `config` says.
    ///
    /// Unwritten arguments take their defaults. Computed ones keep their `prior` value, and are
    /// unknown where there is no prior. Nested blocks are paired by position.
    pub fn propose(&self, config: &Value, prior: Option<&Value>) -> Value {
        if config.entries().is_none() {
            return config.clone();
        }
        let prior = prior.filter(|prior| !prior.is_null());
        let kept = |name: &str, ty: Type| prior.map_or(Value::unknown(ty), |p| p.get(name).clone());
        let attributes = self.attributes.iter().map(|(name, attribute)| {
            let written = config.get(name);
            let proposed = match (&attribute.default, attribute.presence) {
                _ if !written.is_null() => written.clone(),
                (Some(default), _) => default.clone(),
                (None, Presence::Computed | Presence::OptionalComputed) => {
                    kept(name, attribute.ty.clone())
                }
                (None, _) => written.clone(),
            };
            (name.clone(), proposed)
        });
        let blocks = self.blocks.iter().map(|(name, nested)| {
            let (written, before) = (config.get(name), prior.map(|prior| prior.get(name)));
            let proposed = match (nested.nesting, written.items()) {
                (_, Some([])) if nested.computed => kept(name, nested.ty()),
                (Nesting::Single, _) if nested.computed && written.is_null() => {
                    kept(name, nested.ty())
                }
                (Nesting::List, Some(items)) => {
                    let paired =
                        |(index, item)| nested.block.propose(item, before.map(|b| b.item(index)));
                    nested.collect(items.iter().enumerate().map(paired)).marked(written.marks())
                }
                _ => nested.block.propose(written, before),
            };
            (name.clone(), proposed)
        });
        Value::object(attributes.chain(blocks)).marked(config.marks())
    }

    /// The configuration that gives `value`, in which what is computed, a default or empty is null.
    pub fn written(&self, value: &Value) -> Value {
        let mut config = self.empty();
        for (name, attribute) in &self.attributes {
            let found = value.get(name);
            let is_implied = match (attribute.presence, &attribute.default) {
                (Presence::Computed, _) => true,
                (Presence::Required, _) => false,
                (_, Some(default)) => found == default,
                (_, None) => {
                    found.as_str() == Some("")
                        || (!attribute.ty.is_primitive() && found.children().next().is_none())
                }
            };
            if !is_implied {
                config = config.with(name, found.clone());
            }
        }
        for (name, nested) in &self.blocks {
            let found = value.get(name);
            let blocks = match nested.nesting {
                Nesting::Single => Vec::from_iter(found.entries().map(|_| found)),
                Nesting::List => found.children().collect(),
            };
            let blocks = blocks.into_iter().map(|block| nested.block.written(block));
            let blocks = blocks.filter(|block| !nested.computed || *block != nested.block.empty());
            config = config.with(name, nested.collect(blocks));
        }
        config
    }

    /// `value` with the attributes that the schema calls sensitive marked so.
    pub fn mark_sensitive(&self, value: Value) -> Value {
        let mut value = value;
        for (name, attribute) in &self.attributes {
            if attribute.sensitive || attribute.transient {
                let marked = value.get(name).clone().sensitive();
                value = value.with(name, marked);
            }
        }
        for (name, nested) in self.blocks.iter().filter(|(_, it)| it.block.has_sensitive()) {
            let written = value.get(name);
            let marked = match nested.nesting {
                Nesting::Single => nested.block.mark_sensitive(written.clone()),
                Nesting::List => {
                    written.map_children(|_, b| nested.block.mark_sensitive(b.clone()))
                }
            };
            value = value.with(name, marked);
        }
        value
    }

    fn has_sensitive(&self) -> bool {
        self.attributes.values().any(|attribute| attribute.sensitive || attribute.transient)
            || self.blocks.values().any(|nested| nested.block.has_sensitive())
    }

    pub fn transient_attributes(&self) -> impl Iterator<Item = (&String, &Attribute)> {
        self.attributes.iter().filter(|(_, attribute)| attribute.transient)
    }
}

impl Attribute {
    pub fn new(ty: Type, presence: Presence) -> Self {
        Self {
            ty,
            presence,
            default: None,
            assumed: None,
            sensitive: false,
            transient: false,
            partly_transient: false,
            restates_arguments: false,
            signs_in: false,
        }
    }

    pub fn required(ty: Type) -> Self {
        Self::new(ty, Presence::Required)
    }

    pub fn optional(ty: Type) -> Self {
        Self::new(ty, Presence::Optional)
    }

    pub fn optional_computed(ty: Type) -> Self {
        Self::new(ty, Presence::OptionalComputed)
    }

    pub fn computed(ty: Type) -> Self {
        Self::new(ty, Presence::Computed)
    }

    /// An optional argument of its default's type.
    pub fn defaulted(default: impl Into<Value>) -> Self {
        let default = default.into();
        Self { default: Some(default.clone()), ..Self::optional(default.ty()) }
    }

    #[must_use]
    pub fn assuming(self, value: impl Into<Value>) -> Self {
        Self { assumed: Some(value.into()), ..self }
    }

    #[must_use]
    pub fn sensitive(self) -> Self {
        Self { sensitive: true, ..self }
    }

    #[must_use]
    pub fn signs_in(self) -> Self {
        Self { signs_in: true, ..self }
    }

    #[must_use]
    pub fn transient(self) -> Self {
        Self { transient: true, ..self }
    }

    #[must_use]
    pub fn partly_transient(self) -> Self {
        Self { partly_transient: true, ..self }
    }
}

impl NestedBlock {
    /// Any number of blocks.
    pub fn list(block: Block) -> Self {
        Self {
            block,
            nesting: Nesting::List,
            min: 0,
            max: None,
            computed: false,
            assignable: false,
        }
    }

    /// At most one block, read as a list: `identity[0].type`.
    pub fn at_most_one(block: Block) -> Self {
        Self { max: Some(1), ..Self::list(block) }
    }

    /// At most one block, read as an object: `timeouts.create`.
    pub fn single(block: Block) -> Self {
        Self { nesting: Nesting::Single, ..Self::at_most_one(block) }
    }

    #[must_use]
    pub fn required(self) -> Self {
        Self { min: 1, ..self }
    }

    #[must_use]
    pub fn computed(self) -> Self {
        Self { computed: true, ..self }
    }

    #[must_use]
    pub fn assignable(self) -> Self {
        Self { assignable: true, ..self }
    }

    pub fn ty(&self) -> Type {
        match self.nesting {
            Nesting::Single => self.block.ty(),
            Nesting::List => Type::list(self.block.ty()),
        }
    }

    /// The value that these blocks have together.
    pub fn collect(&self, blocks: impl IntoIterator<Item = Value>) -> Value {
        match self.nesting {
            Nesting::Single => blocks.into_iter().next().unwrap_or_else(|| Value::null(self.ty())),
            Nesting::List => Value::list(self.block.ty(), blocks),
        }
    }
}
