//! Seeded edits of an object. They follow its schema, so that many get as far as its rules.

use hullform_model::{Json, Path};
use serde_json::json;

const TEXTS: &[&str] = &[
    "",
    "a",
    "abc",
    "Abc",
    "a-b",
    "a_b",
    "a b",
    "-a",
    "a.b",
    "é",
    "ééé",
    "٣",
    "a\n",
    "0",
    "1",
    "007",
    "-1",
    "1.5",
    "10%",
    "101%",
    "5Gi",
    "100m",
    "1e3",
    "30s",
    "1h30m",
    "3 days",
    "1.5h",
    "Never",
    "true",
    "@daily",
    "0 0 * * *",
    "example.com",
    "example.com/name",
    "a/b/c",
    "/path",
    "https://example.com",
    "https://example.com:8443/a?b=c#d",
    "http://a b",
    "https://example.com/%zz",
    "mailto:x",
    "x@example.com",
    "10.0.0.1",
    "10.0.0.256",
    "010.0.0.1",
    "10.0.0.0/16",
    "10.0.0.1/16",
    "10.0.0.0/33",
    "fd00::1",
    "fd00::/64",
    "::ffff:10.0.0.1",
    "00:11:22:aa:bb:cc",
    "YWJj",
    "YQ==",
    "YQ",
    "2024-02-29",
    "2023-02-29",
    "2024-01-01T10:00:00Z",
    "2024-01-01T24:00:00Z",
    "2024-01-01T10:00:00.5+01:00",
    "4.20.1",
    "#a0f",
    "3f2b8c1e-5d4a-4b6c-9e7f-0a1b2c3d4e5f",
    "3F2B8C1E5D4A1B6C1E7F0A1B2C3D4E5F",
    "kubernetes.io/hostname",
    "kubernetes.io/arch",
    "karpenter.sh/nodepool",
    "memory.available",
    "cpu",
];
const LIMITS: [&str; 6] = ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"];

pub(super) struct Mutator {
    state: u64,
}

/// A part of an object, and the schemas from the root down to its own.
struct Site<'a> {
    pointer: String,
    path: Path,
    schemas: Vec<&'a Json>,
}

impl Mutator {
    pub(super) fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    /// SplitMix64.
    pub(super) fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) as usize % bound
    }

    pub(super) fn pick<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices: Vec<T> = choices.into_iter().collect();
        (!choices.is_empty()).then(|| choices.swap_remove(self.below(choices.len())))
    }

    pub(super) fn any_path(&mut self, object: &Json) -> Path {
        self.pick(sites(object, &Json::Null)).unwrap().path
    }

    /// Never touches what addresses the object: its version, kind and name.
    pub(super) fn mutate(&mut self, object: &Json, schema: &Json) -> Json {
        let mut mutant = object.clone();
        for _ in 0..=self.below(4) / 3 {
            if self.below(16) == 0 {
                self.edit_metadata(&mut mutant["metadata"]);
                continue;
            }
            let site = self.pick(sites(&mutant, schema)).unwrap();
            self.edit(mutant.pointer_mut(&site.pointer).unwrap(), &site.schemas);
            for fixed in ["apiVersion", "kind"] {
                mutant[fixed] = object[fixed].clone();
            }
            if mutant["metadata"]["name"] != object["metadata"]["name"] {
                mutant["metadata"] = object["metadata"].clone();
            }
        }
        mutant
    }

    fn edit_metadata(&mut self, metadata: &mut Json) {
        let (key, text) = (self.text(&[]), self.text(&[]));
        match self.below(6) {
            0 => metadata["labels"] = json!({key: "a"}),
            1 => metadata["labels"] = json!({"a": text}),
            2 => metadata["annotations"] = json!({key: text}),
            3 => metadata["finalizers"] = json!([key, text]),
            4 => metadata["annotations"] = json!({"a": self.junk()}),
            _ => metadata["label"] = json!({}),
        }
    }

    fn edit(&mut self, value: &mut Json, schemas: &[&Json]) {
        let schema = schemas[schemas.len() - 1];
        let below = |child| [schemas, &[child]].concat();
        match (self.below(12), &mut *value) {
            (0, _) if schemas.len() > 1 => *value = self.junk(),
            (1 | 2, Json::Object(fields)) => {
                drop(self.pick(fields.keys().cloned()).map(|key| fields.remove(&key)))
            }
            (3, Json::Object(fields)) => drop(fields.insert(self.text(schemas), self.junk())),
            (_, Json::Object(fields)) => {
                let (key, child) =
                    match self.pick(schema["properties"].as_object().into_iter().flatten()) {
                        Some((name, child)) => (name.clone(), child),
                        None => (self.text(schemas), &schema["additionalProperties"]),
                    };
                fields.insert(key, self.generate(&below(child)));
            }
            (1 | 2, Json::Array(items)) => drop(items.pop()),
            (3 | 4, Json::Array(items)) => items.extend(items.first().cloned()),
            (5 | 6, Json::Array(items)) => items.reverse(),
            (7, Json::Array(items)) => items.push(Json::Null),
            (8, Json::Array(items)) => items.clear(),
            (_, Json::Array(items)) => items.push(self.generate(&below(&schema["items"]))),
            (1, Json::String(text)) => text.push_str(&self.text(schemas)),
            (2, Json::String(text)) => drop(text.pop()),
            (3, Json::String(text)) => *text = text.to_uppercase(),
            _ => *value = self.generate(schemas),
        }
    }

    fn generate(&mut self, schemas: &[&Json]) -> Json {
        let schema = schemas[schemas.len() - 1];
        let below = |child| [schemas, &[child]].concat();
        if let Some(allowed) = schema["enum"].as_array().filter(|_| self.below(10) > 0) {
            return self.pick(allowed).unwrap().clone();
        }
        let limit = self.pick(LIMITS.iter().filter_map(|name| schema[name].as_i64()));
        let near_limit = limit
            .filter(|_| self.below(3) == 0)
            .map(|limit| limit.saturating_add(self.below(3) as i64 - 1));
        let count = near_limit.map(|count| count.clamp(0, 300) as usize);
        match schema["type"].as_str() {
            Some("object") => {
                let required = schema["required"].as_array().cloned().unwrap_or_default();
                let properties = schema["properties"].as_object().cloned().unwrap_or_default();
                let mut object = json!({});
                for name in properties.keys() {
                    if required.contains(&json!(name)) || self.below(properties.len() + 1) == 0 {
                        object[name] = self.generate(&below(&schema["properties"][name]));
                    }
                }
                if schema["additionalProperties"].is_object() {
                    object[self.text(schemas)] =
                        self.generate(&below(&schema["additionalProperties"]));
                }
                object
            }
            Some("array") => {
                let count = count.unwrap_or_else(|| 1 + self.below(2));
                (0..count).map(|_| self.generate(&below(&schema["items"]))).collect()
            }
            Some("boolean") => json!(self.below(2) == 0),
            Some("string") => {
                json!(count.map_or_else(|| self.text(schemas), |count| "a".repeat(count)))
            }
            Some("number") if self.below(2) == 0 => json!(self.below(40) as f64 / 10.0 + 0.05),
            None if self.below(2) == 0 => json!(self.text(schemas)),
            _ => json!(near_limit.or_else(|| self.pick([
                -1,
                0,
                1,
                2,
                3,
                10,
                50,
                100,
                1400,
                1 << 31
            ]))),
        }
    }

    /// A common shape of text, or a word that a rule nearby quotes.
    fn text(&mut self, schemas: &[&Json]) -> String {
        let nearby = schemas.iter().rev().take(3);
        let rules =
            nearby.flat_map(|schema| schema["x-kubernetes-validations"].as_array()).flatten();
        let quoted = rules
            .flat_map(|rule| rule["rule"].as_str().unwrap().split(['"', '\'']).skip(1).step_by(2));
        let quoted = self.pick(quoted).filter(|_| self.below(3) == 0);
        let plain = (self.below(4) == 0).then_some("abc");
        quoted.or(plain).or_else(|| self.pick(TEXTS.iter().copied())).unwrap().to_owned()
    }

    fn junk(&mut self) -> Json {
        let values = [
            json!(true),
            json!(7),
            json!(0.5),
            json!("7"),
            json!([]),
            json!(["a"]),
            json!({}),
            json!({"a": "b"}),
        ];
        self.pick(values).unwrap()
    }
}

fn sites<'a>(object: &Json, schema: &'a Json) -> Vec<Site<'a>> {
    let mut sites =
        vec![Site { pointer: String::new(), path: Path::default(), schemas: vec![schema] }];
    let mut next = 0;
    while let Some(Site { pointer, path, schemas }) = sites.get(next) {
        let (value, schema) = (object.pointer(pointer).unwrap(), schemas[schemas.len() - 1]);
        let child = |step: String, path, schema| Site {
            pointer: format!("{pointer}/{}", step.replace('~', "~0").replace('/', "~1")),
            path,
            schemas: [schemas, &[schema][..]].concat(),
        };
        let keys = value.as_object().into_iter().flat_map(|fields| fields.keys());
        let keys = keys
            .filter(|key| next > 0 || !["apiVersion", "kind", "metadata"].contains(&key.as_str()));
        let fields = keys.map(|key| {
            let inner = schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
            child(key.clone(), path.clone().key(key), inner)
        });
        let items = (0..value.as_array().map_or(0, Vec::len).min(5))
            .map(|index| child(index.to_string(), path.clone().index(index), &schema["items"]));
        let children: Vec<Site> = fields.chain(items).collect();
        sites.extend(children);
        next += 1;
    }
    sites
}
