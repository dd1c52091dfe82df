//! The file in an added bundle's folder that says where it came from.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use cardlaw::table::is_game_file;
use cardlaw::text::excerpt;
use cardlaw::{Error, ErrorCode, ORIGIN_FILE};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const LARGEST: u64 = 4 << 20;

/// Where a bundle is fetched from. A relative path starts at the game's folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    /// A folder, a `.law` file or a git address.
    pub source: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub git: bool,
    /// The branch, tag or commit that updates follow.
    #[serde(default, rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// The bundle's place within the source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub from: Origin,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Of each file as it came. These paths are only compared, and never opened.
    pub sha256: BTreeMap<String, String>,
}

/// Git and editors change a text's line ends and its byte order mark, and neither is an edit.
pub fn digest(path: &str, bytes: &[u8]) -> String {
    let is_text = !bytes.contains(&0) && (is_game_file(Path::new(path)) || str::from_utf8(bytes).is_ok());
    let mut hasher = Sha256::new();
    if is_text {
        for line in bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).split_inclusive(|byte| *byte == b'\n') {
            match line.strip_suffix(b"\r\n") {
                Some(words) => hasher = hasher.chain_update(words).chain_update("\n"),
                None => hasher.update(line),
            }
        }
    } else {
        hasher.update(bytes);
    }
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Record {
    pub fn read(folder: &Path) -> Result<Record, Error> {
        let file = folder.join(ORIGIN_FILE);
        let refuse = |cause: String| {
            let help = "mend it, or move the bundle's folder away and add the bundle again";
            Error::new(ErrorCode::DamagedFile, format!("cannot read `{}`: {cause}", file.display()), help)
        };
        // A message may quote the file, so a link must not pass another one off as this.
        let facts = file.symlink_metadata().map_err(|error| refuse(error.kind().to_string()))?;
        if !facts.is_file() || facts.len() > LARGEST {
            return Err(refuse(format!("it is no plain file of at most {} MiB", LARGEST >> 20)));
        }
        let bytes = fs::read(&file).map_err(|error| refuse(error.kind().to_string()))?;
        let text = str::from_utf8(&bytes).ok().filter(|text| !text.contains('\0'));
        let text = text.ok_or_else(|| refuse("its encoding is not UTF-8".to_owned()))?;
        let mut record: Record =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| refuse(error.to_string()))?;
        for (path, digest) in &mut record.sha256 {
            if digest.len() != 64 || !digest.bytes().all(|digit| digit.is_ascii_hexdigit()) {
                return Err(refuse(format!("what it has for `{}` is no SHA-256 digest", excerpt(path))));
            }
            digest.make_ascii_lowercase();
        }
        Ok(record)
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }
}
