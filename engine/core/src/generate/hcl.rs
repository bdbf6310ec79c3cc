//! One generated block, as text. The formatter indents and aligns it afterwards.

use hullform_model::address::{is_identifier, quote};
use hullform_model::schema::{Block, Nesting, Presence};
use hullform_model::{Data, Json, Path, Value};

use crate::plan::unwritten::Unwritten;

/// The keys that say what a thing is, which a reader looks for first.
const LEADING: [&str; 5] = ["apiVersion", "kind", "name", "namespace", "metadata"];
const LONGEST_INLINE_LIST: usize = 60;

/// Given an argument's name and a text in it, the reference to write instead, if there is one.
type Refer<'a> = &'a mut dyn FnMut(&str, &str) -> Option<String>;

pub(super) fn resource(
    Unwritten { site, transcript, .. }: &Unwritten<'_>,
    refer: Refer<'_>,
) -> String {
    let (schema, resource) = (&site.schema.block, &site.address.resource);
    let config = schema.written(&transcript.value);
    let mut sections = Vec::new();
    if let Some(alias) = &site.provider.alias {
        sections.push(format!("provider = {}.{alias}\n", site.provider.name));
    }
    let mut writer = Writer { refer, withheld: Vec::new() };
    sections.extend(writer.sections(&config, schema, &Path::default()));
    if !writer.withheld.is_empty() {
        let paths: Vec<_> = writer.withheld.iter().map(Path::to_string).collect();
        sections.push(format!(
            "# These hold secrets, which are not written here. They stay as they are, and edits to\n\
             # them are ignored until you supply the secrets and take them off this list.\n\
             lifecycle {{\nignore_changes = {}\n}}\n",
            list(&paths)
        ));
    }
    let remarks: String = transcript.remarks.iter().map(|text| format!("# {text}\n")).collect();
    let (type_name, name) = (&resource.type_name, &resource.name);
    format!("{remarks}resource \"{type_name}\" \"{name}\" {{\n{}}}\n", sections.join("\n"))
}

struct Writer<'a> {
    refer: Refer<'a>,
    withheld: Vec<Path>,
}

impl Writer<'_> {
    /// The arguments of one line, then each longer one, then each nested block.
    fn sections(&mut self, config: &Value, schema: &Block, at: &Path) -> Vec<String> {
        let mut written: Vec<_> =
            schema.attributes.iter().filter(|(name, _)| !config.get(name).is_null()).collect();
        written.sort_by_key(|(name, it)| (rank(name), it.presence != Presence::Required));
        let arguments = written.into_iter().map(|(name, _)| {
            format!("{name} = {}\n", self.expression(name, config.get(name), at.clone().key(name)))
        });
        let (short, mut sections): (Vec<_>, Vec<_>) =
            arguments.partition(|it| it.lines().count() == 1);
        sections.splice(..0, (!short.is_empty()).then(|| short.concat()));
        for (name, nested) in &schema.blocks {
            let (found, at) = (config.get(name), at.clone().key(name));
            let blocks = match nested.nesting {
                Nesting::Single => Vec::from_iter(found.entries().map(|_| (found, at))),
                Nesting::List => found
                    .children()
                    .zip(0..)
                    .map(|(it, index)| (it, at.clone().index(index)))
                    .collect(),
            };
            for (block, at) in blocks {
                let text = match self.sections(block, &nested.block, &at).join("\n") {
                    body if body.is_empty() => format!("{name} {{}}\n"),
                    body => format!("{name} {{\n{body}}}\n"),
                };
                sections.insert(if LEADING.contains(&&**name) { 0 } else { sections.len() }, text);
            }
        }
        sections
    }

    fn expression(&mut self, argument: &str, value: &Value, at: Path) -> String {
        match (value.data(), value.entries()) {
            _ if value.is_sensitive() => {
                self.withheld.push(at);
                "null".to_owned()
            }
            (Data::String(text), _) => match as_json(text) {
                Some(json) => format!("jsonencode({})", self.expression(argument, &json, at)),
                None => (self.refer)(argument, text).unwrap_or_else(|| quote(text)),
            },
            (_, Some(entries)) if entries.is_empty() => "{}".to_owned(),
            (_, Some(entries)) => {
                let mut entries: Vec<_> = entries.iter().collect();
                entries.sort_by_key(|(name, _)| rank(name));
                let lines = entries.into_iter().map(|(name, entry)| {
                    format!(
                        "{} = {}\n",
                        key(name),
                        self.expression(name, entry, at.clone().key(name))
                    )
                });
                format!("{{\n{}}}", lines.collect::<String>())
            }
            _ if value.items().is_some() => {
                let (items, earlier) = (value.children().zip(0..), self.withheld.len());
                let items =
                    items.map(|(it, index)| self.expression(argument, it, at.clone().index(index)));
                let text = list(&items.collect::<Vec<_>>());
                // Kept by its position, a secret would go to whichever item is later put there.
                if self.withheld.len() > earlier && at.0.len() > 1 {
                    self.withheld.splice(earlier.., [at]);
                }
                text
            }
            _ => value.to_json_text(),
        }
    }
}

fn rank(name: &str) -> usize {
    LEADING.iter().position(|leading| *leading == name).unwrap_or(LEADING.len())
}

fn key(name: &str) -> String {
    // At the start of an object, `for` would begin a loop.
    if is_identifier(name) && name != "for" { name.to_owned() } else { quote(name) }
}

fn list(items: &[String]) -> String {
    let line = items.join(", ");
    match items.len() < 2 || (line.len() <= LONGEST_INLINE_LIST && !line.contains('\n')) {
        true => format!("[{line}]"),
        false => format!("[\n{},\n]", items.join(",\n")),
    }
}

/// The object of which `jsonencode` gives this very text.
fn as_json(text: &str) -> Option<Value> {
    let object = Value::from_json(&text.parse::<Json>().ok().filter(Json::is_object)?);
    (object.to_json_text() == text).then_some(object)
}
