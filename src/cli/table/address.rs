//! Where the table listens, and the names under which a browser may reach it.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};

use cardlaw::{Error, ErrorCode};
use url::Url;

pub const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);

pub fn ip_address(text: &str) -> Result<IpAddr, String> {
    text.trim().trim_matches(['[', ']']).parse().map_err(|_| match text.trim().parse::<SocketAddr>() {
        Ok(both) => format!("give the port apart: `--share {} --port {}`", both.ip(), both.port()),
        Err(_) => "write an IP address of this machine, or 0.0.0.0 for all; a name goes in `--public-url`".to_owned(),
    })
}

pub fn public_url(text: &str) -> Result<Url, String> {
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.query().is_none()
            && url.fragment().is_none()
            && url.username().is_empty()
    };
    let url = Url::parse(&format!("{}/", text.trim().trim_end_matches('/'))).ok().filter(is_plain);
    url.ok_or_else(|| "write it in full, as in https://cards.example or http://203.0.113.7:8000".to_owned())
}

pub fn listen(address: IpAddr, port: u16) -> Result<TcpListener, Error> {
    TcpListener::bind((address, port)).map_err(|error| match error.kind() {
        ErrorKind::AddrNotAvailable => Error::new(
            ErrorCode::BadRequest,
            format!("{address} is no address of this machine"),
            "`--share 0.0.0.0` listens on all of them; a router's address goes in `--public-url`",
        ),
        kind => Error::new(
            ErrorCode::Unavailable,
            format!("cannot listen on port {port}: {kind}"),
            "`--port 0` takes any free one",
        ),
    })
}

#[derive(Clone)]
pub struct Address {
    /// How this machine reaches the table. It ends in `/`.
    pub local: String,
    /// How the guests do.
    pub public: String,
    /// Each with its scheme. A proxy may pass on either its own name or the table's.
    origins: Vec<String>,
    /// The path of the public URL, which a proxy may or may not take off.
    pub prefix: String,
}

fn origin(host: &str, port: u16) -> String {
    if port == 80 { format!("http://{host}") } else { format!("http://{host}:{port}") }
}

impl Address {
    pub fn new(bound: SocketAddr, public_url: Option<Url>) -> Address {
        let at = |ip: IpAddr| origin(&if ip.is_ipv6() { format!("[{ip}]") } else { ip.to_string() }, bound.port());
        let mut own = vec![bound.ip()];
        if bound.ip().is_unspecified() {
            let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
            let others = interfaces.iter().filter(|own| !own.is_loopback() && !own.is_link_local()).map(|own| own.ip());
            let mut others: Vec<IpAddr> = others.filter(|ip| ip.is_ipv4() || bound.is_ipv6()).collect();
            // A home network is likelier to be meant than a container's or a VPN's.
            others.sort_by_key(|ip| {
                (ip.is_ipv4() != bound.is_ipv4(), !matches!(ip, IpAddr::V4(ip) if ip.octets()[0] == 192))
            });
            own = vec![if bound.is_ipv6() { Ipv6Addr::LOCALHOST.into() } else { LOOPBACK }];
            own.extend(others);
        }
        let mut origins: Vec<String> = own.iter().copied().map(at).collect();
        let (local, nearby) = (format!("{}/", origins[0]), format!("{}/", origins.get(1).unwrap_or(&origins[0])));
        origins.push(origin("localhost", bound.port()));
        origins.extend(public_url.as_ref().map(|url| url.origin().ascii_serialization()));
        let prefix = public_url.as_ref().map_or("", |url| url.path().trim_end_matches('/')).to_owned();
        Address { local, public: public_url.map_or(nearby, String::from), origins, prefix }
    }

    pub fn has_host(&self, host: &str) -> bool {
        self.origins.iter().filter_map(|own| own.split_once("://")).any(|(_, own)| own.eq_ignore_ascii_case(host))
    }

    pub fn has_origin(&self, origin: &str) -> bool {
        self.origins.iter().any(|own| own.eq_ignore_ascii_case(origin))
    }
}
