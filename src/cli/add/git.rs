//! Fetches a repository with the user's own `git`, so that their keys, proxies and saved passwords apply.

use std::io::{self, IsTerminal, Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use cardlaw::text::excerpt;
use cardlaw::{Error, ErrorCode};
use url::Url;
use walkdir::WalkDir;

const LARGEST: u64 = 1 << 30;
const LONGEST: Duration = Duration::from_secs(600);
/// A record may come with a stranger's game, and git's other transports can run a program.
const PROTOCOLS: &str = "file:git:http:https:ssh";

/// Whether it is written as `scheme://host/path` or as `host:path`. One letter before the colon is a drive.
pub fn is_address(source: &str) -> bool {
    source.split_once(':').is_some_and(|(host, _)| host.len() > 1 && !host.contains(['/', '\\']))
}

/// A record is shared with its game, so it must hold no password. Over HTTP, a token may stand as the user's name.
pub fn without_secrets(address: &str) -> String {
    let Ok(mut url) = Url::parse(address) else { return address.to_owned() };
    let is_web = url.scheme().starts_with("http");
    if url.password().is_none() && (!is_web || url.username().is_empty()) {
        return address.to_owned();
    }
    // These fail only for an address that cannot have a user.
    let _ = url.set_password(None);
    if is_web {
        let _ = url.set_username("");
    }
    url.into()
}

/// Checks the repository out in `into`, which must not exist yet, and gives its commit.
pub fn fetch(address: &str, reference: Option<&str>, into: &Path) -> Result<String, Error> {
    let shown = without_secrets(address);
    if let Some(word) = [address].into_iter().chain(reference).find(|word| word.is_empty() || word.starts_with('-')) {
        let message = format!("`{}` is no git address, branch, tag or commit", excerpt(word));
        return Err(Error::request(message, "none of them is empty or starts with `-`"));
    }
    let git = |arguments: &[&str]| {
        let mut command = command();
        command.arg("-C").arg(into).args(arguments);
        run(command, into)
    };
    let clone = |arguments: &[&str]| {
        let mut command = command();
        command.args(["clone", "--quiet", "--no-local", "--no-checkout"]).args(arguments);
        command.arg("--").arg(address).arg(into);
        run(command, into)
    };
    let refuse = |said: String| {
        let advice = "check the address, and any `--ref`. If it needs a password, run this in a terminal, where git can \
                      ask for it";
        Error::new(
            ErrorCode::CannotFetch,
            format!("git could not fetch `{shown}`"),
            format!("{}\n{advice}", said.replace(address, &shown)),
        )
    };

    // The last commit of a branch or a tag is enough. Any other commit can be found only in the whole history.
    let shallow = match reference {
        Some(name) => clone(&["--depth", "1", "--branch", name])?,
        None => clone(&["--depth", "1"])?,
    };
    let wanted = match (shallow, reference) {
        (Ok(_), _) => "HEAD",
        (Err(_), Some(commit)) if commit.bytes().all(|digit| digit.is_ascii_hexdigit()) => {
            clone(&[])?.map_err(refuse)?;
            commit
        }
        (Err(said), _) => return Err(refuse(said)),
    };
    let commit = git(&["rev-parse", "--quiet", "--verify", &format!("{wanted}^{{commit}}")])?.map_err(|_| {
        let what = reference.map_or("on its main branch".to_owned(), |commit| format!("`{}`", excerpt(commit)));
        Error::new(
            ErrorCode::CannotFetch,
            format!("`{shown}` has no commit {what}"),
            "name a branch, a tag or a commit with `--ref`",
        )
    })?;
    git(&["checkout", "--quiet", "--detach", &commit, "--"])?.map_err(refuse)?;
    Ok(commit)
}

fn command() -> Command {
    let mut command = Command::new("git");
    command.args(["-c", "core.autocrlf=false"]).env("GIT_ALLOW_PROTOCOL", PROTOCOLS).stdin(Stdio::null());
    // In a git hook, these would point at the user's own repository.
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"] {
        command.env_remove(name);
    }
    // With nobody to type a password, git must fail and not wait.
    if !io::stdin().is_terminal() {
        command.env("GIT_TERMINAL_PROMPT", "0");
    }
    command
}

fn size(folder: &Path) -> u64 {
    WalkDir::new(folder).into_iter().flatten().filter_map(|entry| entry.metadata().ok()).map(|facts| facts.len()).sum()
}

/// The inner result is what git printed: its answer if it succeeded, and its complaint if not.
fn run(mut command: Command, folder: &Path) -> Result<Result<String, String>, Error> {
    let broken = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => Error::new(
            ErrorCode::Unavailable,
            "this needs `git`, which is not installed or is not on the PATH",
            "install it, or download the bundle and give its folder",
        ),
        kind => Error::new(
            ErrorCode::Unavailable,
            format!("cannot run `git`: {kind}"),
            "download the bundle, and give its folder",
        ),
    };
    // Files, unlike pipes, never fill up and so never make git wait.
    let scratch = || tempfile::tempfile().and_then(|file| Ok((file.try_clone()?, file)));
    let scratch = || scratch().map_err(|error| Error::unwritable(&std::env::temp_dir(), error.kind()));
    let ((stdout, answer), (stderr, complaint)) = (scratch()?, scratch()?);
    let mut child = command.stdout(stdout).stderr(stderr).spawn().map_err(broken)?;

    let started = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait().map_err(broken)? {
            break status;
        }
        if started.elapsed() > LONGEST || size(folder) > LARGEST {
            // It may have ended by itself just now.
            let _ = child.kill().and_then(|()| child.wait());
            let (minutes, gibibytes) = (LONGEST.as_secs() / 60, LARGEST >> 30);
            let message = format!("git was stopped, as it took more than {minutes} minutes or {gibibytes} GiB");
            return Err(Error::new(
                ErrorCode::OverLimit,
                message,
                "clone the repository yourself, and give the bundle's folder",
            ));
        }
        std::thread::sleep((started.elapsed() / 4).clamp(Duration::from_millis(5), Duration::from_millis(250)));
    };

    let (mut file, mut bytes) = (if status.success() { answer } else { complaint }, Vec::new());
    file.rewind().and_then(|()| file.take(2_000).read_to_end(&mut bytes)).map_err(broken)?;
    let said = String::from_utf8_lossy(&bytes).trim().to_owned();
    Ok(if status.success() { Ok(said) } else { Err(said) })
}
