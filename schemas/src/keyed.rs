//! Lists of blocks that are matched by a key, since a server keeps them in an order of its own.

use hullform_model::{Json, PathStep, Value};

use crate::field::NOTHING;
use crate::spelling::items;
use crate::{Field, Fields, Shape};

impl Fields {
    /// `prior`, with each keyed block at the position that its key has in `config`.
    pub fn aligned(&self, prior: &Value, config: &Value) -> Value {
        self.iter().filter(|field| field.key.is_some()).fold(prior.clone(), |aligned, field| {
            let (old, new) = (prior.get(&field.name), config.get(&field.name));
            let paired = new.children().enumerate();
            let paired = paired.map(|(index, block)| field.counterpart(block, index, old).clone());
            aligned.with(&field.name, Value::tuple(paired))
        })
    }

    /// Takes out of `document` the keyed blocks that `prior` has and `config` does not. Any that
    /// neither has was in no plan, and stays.
    pub fn remove_dropped(&self, prior: &Value, config: &Value, document: &mut Json) {
        for field in self.iter().filter(|field| field.key.is_some()) {
            let (old, new) = (prior.get(&field.name), config.get(&field.name));
            let Some(path) = field.path.as_ref().filter(|path| path.get(document).is_array())
            else {
                continue;
            };
            let stays = |item: &&Json| {
                let has = |blocks: &Value| blocks.children().any(|b| field.describes(b, item));
                has(new) || !has(old)
            };
            let kept = items(path.get(document)).filter(stays).cloned().collect();
            *path.entry(document) = kept;
        }
    }
}

impl Field {
    /// The block among `others` that stands for `block`, which is at `index` in its own list.
    pub(crate) fn counterpart<'a>(
        &self,
        block: &Value,
        index: usize,
        others: &'a Value,
    ) -> &'a Value {
        let Some(key) = self.key_field() else { return others.item(index) };
        let is_match = |other: &&Value| key.same(block.get(&key.name), other.get(&key.name));
        others.children().find(is_match).unwrap_or(&NOTHING)
    }

    /// `blocks`, each changed with the help of its counterpart among `others`.
    pub(crate) fn map_paired(
        &self,
        blocks: &Value,
        others: &Value,
        change: impl Fn(&Value, &Value) -> Value,
    ) -> Value {
        blocks.map_children(|step, block| match step {
            PathStep::Index(index) => change(block, self.counterpart(block, index, others)),
            PathStep::Key(_) => block.clone(),
        })
    }

    /// The items of `list` in the order of `like`, each with its block there, and then the rest.
    pub(crate) fn pair<'a>(&self, list: &'a Json, like: &'a Value) -> Vec<(&'a Json, &'a Value)> {
        if self.key.is_none() {
            return items(list).enumerate().map(|(index, item)| (item, like.item(index))).collect();
        }
        let mut rest: Vec<_> = items(list).collect();
        let mut pairs = Vec::new();
        for block in like.children() {
            let found = rest.iter().position(|item| self.describes(block, item));
            pairs.extend(found.map(|position| (rest.remove(position), block)));
        }
        // With no blocks written, the items belong to resources of their own.
        let is_others = like.items().is_some_and(|b| self.shared || self.sticky && b.is_empty());
        if !is_others {
            pairs.extend(rest.into_iter().map(|item| (item, &NOTHING)));
        }
        pairs
    }

    /// Writes each of `blocks` over the item of `list` that has its key, or else adds it.
    pub(crate) fn upsert(&self, blocks: &Value, list: &mut Json) {
        let mut all: Vec<_> = items(list).cloned().collect();
        for block in blocks.children() {
            match all.iter_mut().find(|item| self.describes(block, item)) {
                Some(item) => self.fields.overlay(block, item),
                None => all.push(self.fields.to_json(block)),
            }
        }
        *list = all.into();
    }

    fn describes(&self, block: &Value, item: &Json) -> bool {
        self.key_field()
            .is_some_and(|key| key.same(block.get(&key.name), &key.decode(item, &Value::NULL)))
    }

    fn key_field(&self) -> Option<&Field> {
        self.fields.get(self.key.as_deref().filter(|_| self.shape == Shape::Blocks)?)
    }
}
