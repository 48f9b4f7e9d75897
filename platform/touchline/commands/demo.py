from touchline import options


def demo(
    port: options.Port = 8000,
    data: options.Data = None,
    host: options.Host = "127.0.0.1",
    public_url: options.PublicUrl = "",
    certificate: options.Certificate = None,
    key: options.Key = None,
) -> None:
    """Run the platform with a generated match to look at, in a data folder of its own."""
    from touchline.address import Address
    from touchline.datadir import data_folder
    from touchline.server import serve

    serve(
        data_folder(data, name="touchline-demo"), Address(host, port, public_url, certificate, key), demo=True
    )
