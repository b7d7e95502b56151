//! Label selectors.

use std::fmt;

use smol_str::SmolStr;

use crate::yaml::Node;

/// All requirements must hold, so an empty selector matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selector {
    requirements: Vec<Requirement>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Requirement {
    key: SmolStr,
    test: Test,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Test {
    In(Vec<SmolStr>),
    NotIn(Vec<SmolStr>),
    Exists,
    DoesNotExist,
}

impl Selector {
    /// A plain map of labels, as a Service has.
    pub fn of_labels(labels: &Node) -> Self {
        let pair = |entry: &crate::yaml::Entry| Requirement {
            key: entry.key.text.clone(),
            test: Test::In(vec![entry.value.text().unwrap_or_default().into()]),
        };
        Self { requirements: labels.entries().iter().map(pair).collect() }
    }

    /// `matchLabels` and `matchExpressions`. `None` if an expression is malformed.
    pub fn of_label_selector(selector: &Node) -> Option<Self> {
        let mut parsed = selector.get("matchLabels").map(Self::of_labels).unwrap_or_default();
        for expression in selector.get("matchExpressions").map_or(&[][..], Node::items) {
            let values = expression.get("values").map_or(&[][..], Node::items);
            let values = values.iter().filter_map(Node::text).map(SmolStr::from).collect();
            let test = match expression.text_of("operator")? {
                "In" => Test::In(values),
                "NotIn" => Test::NotIn(values),
                "Exists" => Test::Exists,
                "DoesNotExist" => Test::DoesNotExist,
                _ => return None,
            };
            parsed.requirements.push(Requirement { key: expression.text_of("key")?.into(), test });
        }
        Some(parsed)
    }

    pub fn is_empty(&self) -> bool {
        self.requirements.is_empty()
    }

    pub fn matches(&self, labels: Option<&Node>) -> bool {
        self.requirements.iter().all(|Requirement { key, test }| {
            let value = labels.and_then(|labels| labels.get(key)).map(|value| value.text().unwrap_or_default());
            let is_among = |values: &[SmolStr]| value.is_some_and(|value| values.iter().any(|known| known == value));
            match test {
                Test::In(values) => is_among(values),
                Test::NotIn(values) => !is_among(values),
                Test::Exists => value.is_some(),
                Test::DoesNotExist => value.is_none(),
            }
        })
    }

    /// The labels that every match must carry, which an index can look up.
    pub fn required_pairs(&self) -> impl Iterator<Item = (&SmolStr, &SmolStr)> {
        self.requirements.iter().filter_map(|Requirement { key, test }| match test {
            Test::In(values) if values.len() == 1 => Some((key, &values[0])),
            _ => None,
        })
    }
}

/// As `kubectl --selector` takes it.
impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |Requirement { key, test }: &Requirement| match test {
            Test::In(values) if values.len() == 1 => format!("{key}={}", values[0]),
            Test::In(values) => format!("{key} in ({})", values.join(",")),
            Test::NotIn(values) => format!("{key} notin ({})", values.join(",")),
            Test::Exists => key.to_string(),
            Test::DoesNotExist => format!("!{key}"),
        };
        f.write_str(&self.requirements.iter().map(describe).collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::fixture::node;

    #[test]
    fn labels_and_expressions_must_all_hold() {
        let text = "{matchLabels: {app: web}, matchExpressions: [{key: tier, operator: NotIn, values: [db]}]}";
        let selector = Selector::of_label_selector(&node(text)).unwrap();
        let matches =
            ["{app: web}", "{app: web, tier: db}", "{tier: ui}"].map(|labels| selector.matches(Some(&node(labels))));
        assert_eq!(matches, [true, false, false]);
        assert_eq!(selector.to_string(), "app=web,tier notin (db)");
    }
}
