//! Small seeded edits of a manifest, of the sorts that people make by mistake.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Map, Value, json};

const WORDS: [&str; 24] = [
    "",
    "a",
    "Word",
    "a_b",
    "a.b",
    "a-",
    "a b",
    " a",
    "a/b",
    "/a",
    "../a",
    "*",
    "0",
    "5",
    "-1",
    "1.5",
    "0%",
    "150%",
    "1Gi",
    "3m",
    "None",
    "10.0.0.9",
    "127.0.0.1",
    "a:b",
];
const NUMBERS: [i64; 11] = [-1, 0, 1, 2, 7, 101, 600, 4000, 70_000, 2_000_000_000, 3_000_000_000];

/// The values that stand under each key in any of the seeds, which makes for edits that look right.
pub struct Mutator {
    by_key: BTreeMap<String, Vec<Value>>,
}

struct Place {
    parent: String,
    /// A key or an index.
    step: String,
    /// The nearest key at or above the place.
    key: String,
}

impl Place {
    fn pointer(&self) -> String {
        format!("{}/{}", self.parent, self.step.replace('/', "~1"))
    }
}

fn places(value: &Value, parent: &str, key: &str, found: &mut Vec<Place>) {
    let children: Vec<_> = match value {
        Value::Object(map) => map.iter().map(|(key, child)| (key.clone(), key.clone(), child)).collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(i, item)| (i.to_string(), format!("{key}[]"), item)).collect()
        }
        _ => Vec::new(),
    };
    for (step, key, child) in children {
        let place = Place { parent: parent.into(), step, key };
        places(child, &place.pointer(), &place.key, found);
        // These two choose the URL that the object is sent to.
        if !matches!(place.pointer().as_str(), "/apiVersion" | "/kind") {
            found.push(place);
        }
    }
}

fn places_of(object: &Value) -> Vec<Place> {
    let mut found = Vec::new();
    places(object, "", "", &mut found);
    found
}

impl Mutator {
    pub fn new(seeds: &[Value]) -> Self {
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        for seed in seeds {
            for place in places_of(seed) {
                let (known, value) =
                    (by_key.entry(place.key.clone()).or_default(), seed.pointer(&place.pointer()).unwrap());
                if !known.contains(value) {
                    known.push(value.clone());
                }
            }
        }
        Self { by_key }
    }

    /// How many fields there are to edit.
    pub fn size(object: &Value) -> usize {
        places_of(object).len()
    }

    /// Makes one edit, and says what it was.
    pub fn mutate(&self, object: &mut Value, rng: &mut Rng) -> String {
        let place = rng.choice(places_of(object)).unwrap();
        let pointer = place.pointer();
        match (rng.u8(0..12), object.pointer_mut(&place.parent).unwrap()) {
            (0, Value::Object(map)) => _ = map.remove(&place.step),
            (0, Value::Array(items)) => _ = items.remove(place.step.parse().unwrap()),
            (1, Value::Object(map)) => return format!("{pointer} renamed to {:?}", rename(map, &place.step, rng)),
            (1..=3, Value::Array(items)) => {
                items.push(items[place.step.parse::<usize>().unwrap()].clone());
                return format!("{pointer} repeated");
            }
            _ => {
                let value = object.pointer_mut(&pointer).unwrap();
                return format!("{pointer} {}", self.edit(value, &place.key, rng));
            }
        }
        format!("{pointer} removed")
    }

    fn edit(&self, value: &mut Value, key: &str, rng: &mut Rng) -> String {
        let borrowed = rng.choice(&self.by_key[key]).unwrap().clone();
        *value = match (rng.u8(0..12), &mut *value) {
            (0, _) => {
                rng.choice([json!(null), json!(1), json!(0.5), json!(true), json!("a"), json!([]), json!({})]).unwrap()
            }
            (1 | 2, _) => borrowed,
            (3, Value::String(_)) => "a".repeat(rng.choice([16, 53, 64, 254]).unwrap()).into(),
            (4, Value::String(text)) => if rng.bool() { text.to_lowercase() } else { text.to_uppercase() }.into(),
            (_, Value::String(_)) => rng.choice(WORDS).into(),
            (_, Value::Number(_)) => rng.choice(NUMBERS).into(),
            (_, Value::Bool(flag)) => (!*flag).into(),
            (3, Value::Object(_)) => json!({}),
            (_, Value::Object(map)) => {
                let Some((key, field)) = borrowed.as_object().and_then(|other| rng.choice(other)) else {
                    return "kept".into();
                };
                map.insert(key.clone(), field.clone());
                return format!("given {key}: {field}");
            }
            _ => json!([]),
        };
        format!("set to {value}")
    }
}

fn rename(map: &mut Map<String, Value>, key: &str, rng: &mut Rng) -> String {
    let renamed = if rng.bool() { format!("{key}s") } else { rng.choice(WORDS).unwrap().into() };
    let value = map.remove(key).unwrap();
    map.insert(renamed.clone(), value);
    renamed
}
