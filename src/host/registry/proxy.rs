//! Which requests go through a proxy, by the rules of Go, in which the container runtimes are written.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::Proxy;
use url::Url;

use crate::analysis::pull::is_loopback;
use crate::manifest::split_port;

pub(super) struct Proxies {
    pub http: Option<Proxy>,
    pub https: Option<Proxy>,
    /// The entries of `NO_PROXY`, in lower case.
    exceptions: Vec<String>,
}

impl Proxies {
    /// `variable` reads the environment.
    pub fn new(variable: impl Fn(&str) -> Option<String>) -> Self {
        let read = |name: &str| {
            [name.to_owned(), name.to_lowercase()].iter().find_map(|name| variable(name).filter(|it| !it.is_empty()))
        };
        let proxy = |name| Proxy::new(&read(name)?).ok();
        let exceptions = read("NO_PROXY").unwrap_or_default().to_lowercase();
        let exceptions = exceptions.split(',').map(str::trim).filter(|entry| !entry.is_empty()).map(str::to_owned);
        Self { http: proxy("HTTP_PROXY"), https: proxy("HTTPS_PROXY"), exceptions: exceptions.collect() }
    }

    pub fn is_direct(&self, url: &Url) -> bool {
        let (host, port) = (url.host_str().unwrap_or_default(), url.port_or_known_default());
        is_loopback(host) || self.exceptions.iter().any(|entry| covers(entry, host, port))
    }
}

fn covers(entry: &str, host: &str, port: Option<u16>) -> bool {
    let as_ip = |text: &str| text.trim_matches(['[', ']']).parse::<IpAddr>().ok();
    if entry == "*" {
        return true;
    }
    if let Ok(range) = entry.parse::<IpNet>() {
        return as_ip(host).is_some_and(|ip| range.contains(&ip));
    }
    let (name, only_port) = if entry.parse::<IpAddr>().is_ok() { (entry, None) } else { split_port(entry) };
    if only_port.is_some_and(|only| only.parse().ok() != port) {
        return false;
    }
    match (as_ip(name), name.strip_prefix('*').unwrap_or(name)) {
        (Some(ip), _) => as_ip(host) == Some(ip),
        (None, below) if below.starts_with('.') => host.ends_with(below),
        (None, _) => host == name || host.ends_with(&format!(".{name}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exceptions_cover_subdomains_ranges_and_ports() {
        let list = "Corp.test, .below.test,10.0.0.0/8,port.test:5000,fd00::1";
        let proxies = Proxies::new(|name| (name == "no_proxy").then(|| list.to_owned()));
        let is_direct = |host: &str| proxies.is_direct(&format!("https://{host}/").parse().unwrap());
        for host in ["corp.test", "a.b.corp.test", "a.below.test", "10.1.2.3:5000", "port.test:5000", "[fd00::1]"] {
            assert!(is_direct(host), "{host}");
        }
        for host in ["evilcorp.test", "below.test", "11.0.0.1", "port.test"] {
            assert!(!is_direct(host), "{host}");
        }
    }

    #[test]
    fn each_scheme_has_its_own_variable_and_all_proxy_is_not_read() {
        let with = |set: &str| Proxies::new(|name| (name == set).then(|| "proxy.test:3128".to_owned()));
        let present = |proxies: Proxies| (proxies.http.is_some(), proxies.https.is_some());
        let found = ["HTTP_PROXY", "https_proxy", "ALL_PROXY"].map(|name| present(with(name)));
        assert_eq!(found, [(true, false), (false, true), (false, false)]);
    }
}
