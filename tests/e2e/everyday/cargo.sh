mkdir src
printf '[package]\nname = "answer"\nversion = "1.0.0"\n' >Cargo.toml
printf 'fn main() { println!("built") }\n#[test]\nfn runs() { main() }\n' >src/main.rs
cargo run -q 2>&1
cargo test -q >&2
