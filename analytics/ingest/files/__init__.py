"""An upload's folders and archives as a flat list of files, and text files as blocks of lines."""
