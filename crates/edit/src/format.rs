//! The formats that can be edited, and how a file's name tells them apart.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Format {
    Yaml,
    /// With comments and trailing commas.
    Json,
    Toml,
    Hcl,
    Env,
    Properties,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a format; the formats are {formats}", formats = Format::ALL.map(Format::name).join(", "))]
pub struct UnknownFormat(String);

impl Format {
    pub const ALL: [Self; 6] = [
        Self::Yaml,
        Self::Json,
        Self::Toml,
        Self::Hcl,
        Self::Env,
        Self::Properties,
    ];

    /// By the extension, in any case, or else by a well-known name.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        let extension = name.rsplit_once('.').map(|(_, extension)| extension);
        extension
            .and_then(Self::of_extension)
            .or_else(|| match name.as_str() {
                "kptfile" | "kustomization" | "chart.lock" => Some(Self::Yaml),
                name => name.starts_with(".env.").then_some(Self::Env),
            })
    }

    fn of_extension(extension: &str) -> Option<Self> {
        match extension {
            "yaml" | "yml" => Some(Self::Yaml),
            "json" | "jsonc" => Some(Self::Json),
            "toml" => Some(Self::Toml),
            "hcl" | "tf" | "tfvars" | "tofu" => Some(Self::Hcl),
            "env" => Some(Self::Env),
            "properties" => Some(Self::Properties),
            _ => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Yaml => "yaml",
            Self::Json => "json",
            Self::Toml => "toml",
            Self::Hcl => "hcl",
            Self::Env => "env",
            Self::Properties => "properties",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

impl FromStr for Format {
    type Err = UnknownFormat;

    /// Takes a format's name or one of its extensions, in any case.
    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        Self::of_extension(&name.to_ascii_lowercase()).ok_or_else(|| UnknownFormat(name.to_owned()))
    }
}
