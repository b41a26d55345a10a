"""Does a memory tell an agent what is true, and only that?"""
