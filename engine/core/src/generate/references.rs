//! Writing a reference in place of a text that another generated block has.

use hullform_model::schema::Presence;
use petgraph::algo::has_path_connecting;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::plan::unwritten::Unwritten;

/// A text this long, such as a GUID, is not the same in two places by chance.
const SHORTEST_TELLING: usize = 32;

pub(super) struct References<'a> {
    objects: &'a [Unwritten<'a>],
    /// By position in `objects`. An edge leads to what is referred to.
    graph: DiGraph<(), ()>,
}

impl<'a> References<'a> {
    pub(super) fn among(objects: &'a [Unwritten<'a>]) -> Self {
        let mut graph = DiGraph::new();
        let nodes: Vec<_> = objects.iter().map(|_| graph.add_node(())).collect();
        for (object, from) in objects.iter().zip(&nodes) {
            for (other, to) in objects.iter().zip(&nodes) {
                if object.dependencies.contains(&other.site.address) {
                    graph.add_edge(*from, *to, ());
                }
            }
        }
        Self { objects, graph }
    }

    /// The expression for `text`, in an argument of the object at `user`, if just one fits.
    pub(super) fn find(&mut self, user: usize, argument: &str, text: &str) -> Option<String> {
        let others = self.objects.iter().enumerate().filter(|(position, _)| *position != user);
        let mut sources =
            others.filter_map(|(at, object)| Some((at, source_in(object, argument, text)?)));
        let (position, attribute) = sources.next().filter(|_| sources.next().is_none())?;
        let (from, to) = (NodeIndex::new(user), NodeIndex::new(position));
        (!has_path_connecting(&self.graph, to, from, None)).then(|| {
            self.graph.update_edge(from, to, ());
            format!("{}.{attribute}", self.objects[position].site.address)
        })
    }
}

/// The attribute of `object` that `text` comes from.
fn source_in<'a>(object: &'a Unwritten<'_>, argument: &str, text: &str) -> Option<&'a str> {
    // Servers spell one ID in several cases, and an argument that takes an ID ignores that.
    let takes_id = argument == "scope" || argument.ends_with("_id") || argument.ends_with("_ids");
    let has = |name: &str| {
        let value = object.value.get(name);
        let is_it = |own: &str| own == text || (takes_id && own.eq_ignore_ascii_case(text));
        value.as_str().is_some_and(is_it) && !value.is_sensitive()
    };
    // As `resource_group_name` is the `name` of an `azurerm_resource_group`.
    let noun = object.site.address.resource.type_name.split_once('_').map(|(_, noun)| noun);
    if noun.is_some_and(|noun| argument.strip_suffix("_name") == Some(noun)) && has("name") {
        return Some("name");
    }
    // One that is written with the text, as an association is with its subnet's ID, only repeats it.
    let attributes = object.site.schema.block.attributes.iter().filter(|(name, _)| has(name));
    let (computed, written): (Vec<_>, Vec<_>) =
        attributes.partition(|(_, attribute)| attribute.presence == Presence::Computed);
    let is_its_own = text.len() >= SHORTEST_TELLING && written.is_empty();
    computed.first().filter(|_| is_its_own).map(|(name, _)| name.as_str())
}
