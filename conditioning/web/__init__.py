"""The lab in a browser. The page holds each visitor's work, and the server keeps none of it."""
