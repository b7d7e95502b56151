//! Follows a tag as containerd does: through any indexes to the one image that a platform gets.

use serde::Deserialize;
use sha2::{Digest, Sha256};
use ureq::http::{Method, StatusCode};

use super::http::Reply;
use super::session::Session;
use crate::analysis::pull::{Outcome, Platform, Request, WantedPlatforms};
use crate::manifest::ImageRef;
use crate::source::printable;

/// The last is what some early clients pushed.
const IMAGE_CONFIGURATIONS: [&str; 3] = [
    "application/vnd.oci.image.config.v1+json",
    "application/vnd.docker.container.image.v1+json",
    "application/octet-stream",
];
const LAYER_PREFIXES: [&str; 2] = ["application/vnd.oci.image.layer.", "application/vnd.docker.image.rootfs."];
const INDEX_DEPTH: usize = 5;

/// An index has `manifests`, and a single image a `config`.
#[derive(Clone, Deserialize)]
struct Manifest {
    manifests: Option<Vec<Descriptor>>,
    config: Option<Descriptor>,
    layers: Option<Vec<Descriptor>>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Descriptor {
    digest: String,
    media_type: Option<String>,
    platform: Option<BuiltFor>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct BuiltFor {
    os: String,
    architecture: String,
    variant: Option<String>,
}

impl BuiltFor {
    /// None for an attestation, which is listed as `unknown/unknown`.
    fn platform(&self) -> Option<Platform> {
        let os = if self.os.is_empty() { "linux" } else { &self.os };
        let is_known = !matches!(self.architecture.as_str(), "" | "unknown");
        is_known.then(|| Platform::new(os, &self.architecture, self.variant.as_deref()))
    }
}

/// `wanted` is None where any artifact will do.
pub(super) fn look_up(
    session: &mut Session<'_>,
    request: &Request,
    wanted: Option<WantedPlatforms>,
) -> Result<Outcome, Outcome> {
    let path = format!("manifests/{}", request.version);
    // Docker Hub counts each GET of a manifest as a pull, so one is sent only for an image that is there.
    let mut reply = session.send(&Method::HEAD, &path)?;
    if reply.status == StatusCode::OK && has_no_pulls_left(&reply) {
        return Ok(Outcome::NoPullsLeft);
    }
    if matches!(reply.status, StatusCode::OK | StatusCode::METHOD_NOT_ALLOWED) {
        reply = session.send(&Method::GET, &path)?;
    }
    match reply.status {
        StatusCode::OK
            if reply.header("content-type").is_some_and(|media| media.contains("distribution.manifest.v1")) =>
        {
            Ok(Outcome::ObsoleteFormat)
        }
        StatusCode::OK => check_platforms(session, &reply, wanted),
        StatusCode::NOT_FOUND => Ok(super::tags::what_is_missing(session, request)),
        _ => Err(reply.unexpected()),
    }
}

/// The header reads `0;w=21600`.
fn has_no_pulls_left(reply: &Reply) -> bool {
    reply.header("ratelimit-remaining").and_then(|value| value.split(';').next()).map(str::trim) == Some("0")
}

fn check_platforms(
    session: &mut Session<'_>,
    reply: &Reply,
    wanted: Option<WantedPlatforms>,
) -> Result<Outcome, Outcome> {
    let manifest: Manifest = reply.json("manifest")?;
    let stated = reply.header("docker-content-digest").filter(|digest| is_digest(digest));
    let digest = stated.map_or_else(|| format!("sha256:{:x}", Sha256::digest(&reply.body)), str::to_owned);
    let Some(wanted) = wanted else { return Ok(Outcome::Served { digest, wanted: None }) };
    let (mut missing, mut available) = (Vec::new(), Vec::new());
    for platform in &wanted.platforms {
        if !serves(session, manifest.clone(), platform, &mut available)? {
            missing.push(platform.clone());
        }
    }
    available.sort();
    available.dedup();
    Ok(match missing.is_empty() {
        true => Outcome::Served { digest, wanted: Some(wanted) },
        false => Outcome::NoPlatform { wanted, missing, available },
    })
}

/// Whether a node of this platform gets an image. Each platform that is seen on the way goes to `available`.
fn serves(
    session: &mut Session<'_>,
    mut manifest: Manifest,
    node: &Platform,
    available: &mut Vec<Platform>,
) -> Result<bool, Outcome> {
    let mut is_platform_stated = false;
    for _ in 0..INDEX_DEPTH {
        let Some(entries) = &manifest.manifests else {
            let config = image_configuration(&manifest)?;
            if is_platform_stated {
                return Ok(true);
            }
            let built = fetch(session, "blobs", config, node)?.json::<BuiltFor>("image configuration")?.platform();
            available.extend(built.clone());
            return Ok(built.is_some_and(|built| node.distance_to(&built).is_some()));
        };
        available.extend(entries.iter().filter_map(|entry| entry.platform.as_ref()?.platform()));
        // An entry without a platform serves every node, but comes last.
        let distance = |entry: &Descriptor| match &entry.platform {
            Some(built) => node.distance_to(&built.platform()?),
            None => Some(u32::MAX),
        };
        let ranked = entries.iter().filter_map(|entry| Some((distance(entry)?, entry)));
        let Some((_, chosen)) = ranked.min_by_key(|&(distance, _)| distance) else { return Ok(false) };
        is_platform_stated = chosen.platform.is_some();
        manifest = fetch(session, "manifests", chosen, node)?.json("manifest")?;
    }
    Err(Outcome::Unanswered(format!("its indexes are nested more than {} deep", INDEX_DEPTH - 1)))
}

fn image_configuration(manifest: &Manifest) -> Result<&Descriptor, Outcome> {
    let config = manifest.config.as_ref().ok_or(Outcome::Unanswered("its manifest describes no image".into()))?;
    let layers: Vec<_> = manifest.layers.iter().flatten().filter_map(|layer| layer.media_type.as_deref()).collect();
    let has_files = layers.iter().any(|media| LAYER_PREFIXES.iter().any(|prefix| media.starts_with(prefix)));
    let other_config = config.media_type.as_deref().filter(|media| !IMAGE_CONFIGURATIONS.contains(media));
    match other_config.or(layers.first().copied().filter(|_| !has_files)) {
        Some(media) => Err(Outcome::NotAnImage { media_type: printable(media).into_owned() }),
        None => Ok(config),
    }
}

fn fetch(session: &mut Session<'_>, folder: &str, part: &Descriptor, node: &Platform) -> Result<Reply, Outcome> {
    if !is_digest(&part.digest) {
        return Err(Outcome::Unanswered("its manifest has a malformed digest".into()));
    }
    let reply = session.send(&Method::GET, &format!("{folder}/{}", part.digest))?;
    match reply.status {
        StatusCode::OK => Ok(reply),
        StatusCode::NOT_FOUND => Err(Outcome::Incomplete { platform: node.clone(), digest: part.digest.clone() }),
        _ => Err(reply.unexpected()),
    }
}

fn is_digest(text: &str) -> bool {
    ImageRef::parse(&format!("image@{text}")).is_ok()
}
