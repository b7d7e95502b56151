//! After a 404: whether the repository or only the tag is missing, and which tags come nearest.

use serde::Deserialize;
use ureq::http::{Method, StatusCode};

use super::http::Reply;
use super::session::Session;
use crate::analysis::pull::{Outcome, Request};
use crate::manifest::ImageRef;

const PAGES: usize = 20;
const SUGGESTIONS: usize = 3;

#[derive(Deserialize)]
struct Page {
    tags: Option<Vec<String>>,
}

pub(super) fn what_is_missing(session: &mut Session<'_>, request: &Request) -> Outcome {
    let Ok(mut reply) = session.send(&Method::GET, "tags/list?n=1000") else { return Outcome::NotFound };
    if reply.status == StatusCode::NOT_FOUND {
        let says_so = reply.errors().iter().any(|error| error.code == "NAME_UNKNOWN");
        return if says_so { Outcome::NoRepository } else { Outcome::NotFound };
    }
    let mut tags = tags_of(&reply);
    if tags.is_empty() {
        return Outcome::NotFound;
    }
    if request.is_by_digest() {
        return Outcome::NoVersion { nearest: Vec::new() };
    }
    for _ in 1..PAGES {
        let Some(Ok(next)) = next_page(&reply).map(|link| session.send(&Method::GET, link)) else { break };
        tags.extend(tags_of(&next));
        reply = next;
    }
    Outcome::NoVersion { nearest: nearest(&request.version, tags) }
}

fn tags_of(reply: &Reply) -> Vec<String> {
    let mut tags = reply.json::<Page>("tag list").ok().and_then(|page| page.tags).unwrap_or_default();
    // Signatures are kept under tags too.
    tags.retain(|tag| !tag.starts_with("sha256-") && ImageRef::parse(&format!("image:{tag}")).is_ok());
    tags
}

fn next_page(reply: &Reply) -> Option<&str> {
    let link =
        reply.header("link")?.split(',').find(|link| link.contains("rel=\"next\"") || link.contains("rel=next"))?;
    Some(link.split_once('<')?.1.split_once('>')?.0)
}

/// A leading `v` and capitals count for nothing. Among equals the longer shared start wins, then the later tag.
fn nearest(wanted: &str, mut tags: Vec<String>) -> Vec<String> {
    let plain = |tag: &str| tag.to_lowercase().trim_start_matches('v').to_owned();
    let wanted = plain(wanted);
    tags.sort_unstable_by(|a, b| b.cmp(a));
    tags.dedup();
    tags.sort_by_cached_key(|tag| {
        let tag = plain(tag);
        let shared = tag.bytes().zip(wanted.bytes()).take_while(|(a, b)| a == b).count();
        (strsim::osa_distance(&wanted, &tag), wanted.len() - shared)
    });
    tags.truncate(SUGGESTIONS);
    tags
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_version_comes_first_then_its_neighbours() {
        let tags = ["latest", "2.4.2", "1.4.0", "1.4.1", "v1.4.2"].map(String::from).to_vec();
        assert_eq!(nearest("1.4.2", tags), ["v1.4.2", "1.4.1", "1.4.0"]);
    }
}
