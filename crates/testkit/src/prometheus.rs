//! A real Prometheus, which scrapes one target several times a second.

use std::fs;

use reqwest::Method;
use serde_json::json;
use tempfile::TempDir;

use crate::server::{self, Server};
use crate::{client, tools};

pub struct Prometheus {
    url: String,
    _server: Server,
}

impl Prometheus {
    /// Returns once it has scraped `target`, a `HOST:PORT`. Needs the program `prometheus`.
    pub fn scraping(target: &str) -> Self {
        let job = json!({"job_name": "app", "static_configs": [{"targets": [target]}]});
        Self::with(&format!("scrape_configs: [{job}]"))
    }

    /// As [`Self::scraping`], with a config in block style that has no `global`.
    pub fn with(config: &str) -> Self {
        let (_, address) = server::listen();
        let directory = TempDir::with_prefix("prometheus-").unwrap();
        let config = format!("global: {{scrape_interval: 500ms}}\n{config}");
        fs::write(directory.path().join("prometheus.yml"), config).unwrap();
        let mut prometheus = tools::command("prometheus");
        prometheus.arg(format!("--web.listen-address={address}"));

        let url = format!("http://{address}");
        let has_scraped = || {
            let query = format!("{url}/api/v1/query?query=up==1");
            let reply = client::request(Method::GET, &query).send();
            (reply.and_then(|reply| reply.text())).is_ok_and(|text| text.contains("\"value\""))
        };
        let is_ready = || server::is_answering(address) && has_scraped();
        let _server = Server::start(&prometheus, directory, is_ready);
        Self { url, _server }
    }

    pub fn url(&self) -> &str {
        &self.url
    }
}
