"""The command line: parse, call one public function, show the result."""
