"""What the user has said, and the tags that follow from it. Values only: nothing here touches a disk.

Each statement has an *order*: a number that is greater than that of every statement which this installation has made
or seen. It follows the clock, in microseconds, unless the clock is behind.
"""
