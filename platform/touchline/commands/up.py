from touchline import options


def up(
    port: options.Port = 8000,
    data: options.Data = None,
    host: options.Host = "127.0.0.1",
    public_url: options.PublicUrl = "",
    certificate: options.Certificate = None,
    key: options.Key = None,
) -> None:
    """Run the platform: its pages, API and workers."""
    from touchline.address import Address
    from touchline.datadir import data_folder
    from touchline.server import serve

    serve(data_folder(data), Address(host, port, public_url, certificate, key))
